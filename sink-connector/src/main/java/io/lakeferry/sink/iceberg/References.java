package io.lakeferry.sink.iceberg;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;

/**
 * Walks the files that snapshots refer to, reading each manifest once. It goes by whole files: many
 * deletion vectors share one, which is needed until the last of them goes.
 */
final class References {
  private static final List<String> LOCATION = List.of(DataFile.FILE_PATH.name());

  private final FileIO io;
  private final TableMetadata table;
  private final Set<String> manifests = new HashSet<>();

  References(FileIO io, TableMetadata table) {
    this.io = io;
    this.table = table;
  }

  /** Hands over the manifest list, the manifests not met before, and their live files. */
  void walk(Snapshot snapshot, Consumer<String> locations) {
    if (snapshot.manifestListLocation() != null) {
      locations.accept(snapshot.manifestListLocation());
    }
    for (ManifestFile manifest : snapshot.allManifests(io)) {
      if (manifests.add(manifest.path())) {
        locations.accept(manifest.path());
        try (CloseableIterable<? extends ContentFile<?>> files = open(manifest)) {
          files.forEach(file -> locations.accept(file.location()));
        } catch (IOException e) {
          throw new UncheckedIOException("Cannot read " + manifest.path(), e);
        }
      }
    }
  }

  private CloseableIterable<? extends ContentFile<?>> open(ManifestFile manifest) {
    return manifest.content() == ManifestContent.DATA
        ? ManifestFiles.read(manifest, io, table.specsById()).select(LOCATION)
        : ManifestFiles.readDeleteManifest(manifest, io, table.specsById()).select(LOCATION);
  }

  /** The files of statistics that other engines have attached to snapshots. */
  static List<String> statistics(TableMetadata table) {
    return Stream.concat(
            table.statisticsFiles().stream().map(StatisticsFile::path),
            table.partitionStatisticsFiles().stream().map(PartitionStatisticsFile::path))
        .toList();
  }
}
