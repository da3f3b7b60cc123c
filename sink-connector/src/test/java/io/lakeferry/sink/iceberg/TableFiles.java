package io.lakeferry.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.sink.lake.LakeFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** What is on disk under the fixture's table. */
record TableFiles(IcebergFixture lake) {
  List<Path> all() {
    return LakeFixture.filesUnder(lake.warehouse);
  }

  /** The files that no snapshot refers to, the table's metadata files aside. */
  List<String> unreferenced() {
    Table table = lake.iceberg();
    List<String> needed = new ArrayList<>();
    for (Snapshot snapshot : table.snapshots()) {
      needed.add(snapshot.manifestListLocation());
      snapshot.allManifests(table.io()).forEach(manifest -> needed.add(manifest.path()));
      try (var tasks = table.newScan().useSnapshot(snapshot.snapshotId()).planFiles()) {
        for (FileScanTask task : tasks) {
          needed.add(task.file().location());
          task.deletes().forEach(file -> needed.add(file.location()));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    Set<String> names = needed.stream().map(EditId::fileName).collect(Collectors.toSet());
    List<String> stored = all().stream().map(file -> file.getFileName().toString()).toList();
    assertThat(stored).containsAll(names);
    return stored.stream()
        .filter(name -> !names.contains(name) && !name.endsWith(".metadata.json"))
        .toList();
  }

  /** The files with this text in their path or bytes. Data files must be uncompressed. */
  List<Path> holding(String text) {
    return all().stream().filter(file -> (file + content(file)).contains(text)).toList();
  }

  private static String content(Path file) {
    try {
      StringBuilder text = new StringBuilder(Files.readString(file, StandardCharsets.ISO_8859_1));
      if (file.toString().endsWith(".avro")) {
        try (var blocks =
            new DataFileStream<>(Files.newInputStream(file), new GenericDatumReader<>())) {
          while (blocks.hasNext()) {
            text.append(StandardCharsets.ISO_8859_1.decode(blocks.nextBlock()));
          }
        }
      }
      return text.toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
