package io.lakeferry.sink.hudi.timeline;

import io.lakeferry.sink.lake.LakeName;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;

/** Where the parts of one table are. */
record TableFolder(LakeName name, Path root, Store store) {
  private static final String PARTITION_MARKER = ".hoodie_partition_metadata";

  static TableFolder in(Store store, LakeName name) {
    return new TableFolder(name, store.root(), store);
  }

  static Path propertiesOf(Path root) {
    return root.resolve(HoodieTableMetaClient.METAFOLDER_NAME)
        .resolve(HoodieTableConfig.HOODIE_PROPERTIES_FILE);
  }

  Path own() {
    return Store.ownFolder(store.root());
  }

  /** Where the table is put together before it exists. */
  TableFolder unborn() {
    return new TableFolder(name, Store.unbornFolder(root), store);
  }

  String url() {
    return store.url(root);
  }

  Path meta() {
    return root.resolve(HoodieTableMetaClient.METAFOLDER_NAME);
  }

  Path properties() {
    return propertiesOf(root);
  }

  Path timeline() {
    return meta().resolve(HoodieTableMetaClient.TIMELINEFOLDER_NAME);
  }

  byte[] readInstant(String file) throws IOException {
    return store.read(timeline().resolve(file));
  }

  void publishInstant(String file, byte[] content) throws IOException {
    store.publish(timeline().resolve(file), content);
  }

  void deleteInstant(String file) throws IOException {
    store.delete(timeline().resolve(file));
  }

  void moveIn(List<StagedFile> files, String instant) throws IOException {
    for (String partition : files.stream().map(StagedFile::partition).distinct().toList()) {
      markPartition(partition, instant);
    }
    Set<Path> changed = new HashSet<>();
    for (StagedFile file : files) {
      Path folder = root.resolve(file.partition());
      store.move(file.path(), folder.resolve(file.path().getFileName()));
      for (; folder.startsWith(root); folder = Disk.parent(folder)) {
        changed.add(folder);
      }
    }
    for (Path folder : changed) {
      store.sync(folder);
    }
  }

  /** Readers look only into folders that have the marker. */
  void markPartition(String partition, String instant) throws IOException {
    Path marker = root.resolve(partition).resolve(PARTITION_MARKER);
    if (!store.isFile(marker)) {
      int depth = partition.isEmpty() ? 0 : Path.of(partition).getNameCount();
      String content = "commitTime=" + instant + "\npartitionDepth=" + depth + "\n";
      store.publish(marker, content.getBytes(StandardCharsets.ISO_8859_1));
    }
  }

  /** Deletes data files for good, and the folders of partitions that have none left. */
  void delete(List<DataFile> files) throws IOException {
    for (DataFile file : files) {
      store.delete(file.path(root));
    }
    for (String partition : files.stream().map(DataFile::partition).distinct().toList()) {
      store.prune(root.resolve(partition), PARTITION_MARKER);
    }
  }

  @Override
  public String toString() {
    return "Lake table %s at %s".formatted(name, url().replaceFirst("^file:", ""));
  }
}
