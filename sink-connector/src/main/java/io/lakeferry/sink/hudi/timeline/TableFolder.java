package io.lakeferry.sink.hudi.timeline;

import io.lakeferry.sink.lake.LakeName;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;

/**
 * Where the parts of one table are.
 *
 * @param own holds the lock and unpublished files. It is beside the table, so that the table's own
 *     folder can appear whole with its first commit.
 */
record TableFolder(LakeName name, Path root, Path own) {
  private static final String PARTITION_MARKER = ".hoodie_partition_metadata";

  static TableFolder at(LakeName name, Path root) {
    return new TableFolder(
        name, root, root.resolveSibling(".lakeferry").resolve(root.getFileName()));
  }

  /** Where the table is put together before it exists. */
  TableFolder unborn() {
    return new TableFolder(name, own.resolve("new-table"), own);
  }

  /** Where the table lies for the moment in which another takes its place. */
  Path former() {
    return own.resolve("old-table");
  }

  /** Finishes or takes back an exchange of the table. Only the holder of the lock may call this. */
  void settleExchange() throws IOException {
    if (Files.exists(former(), LinkOption.NOFOLLOW_LINKS)) {
      if (!Files.exists(properties())) {
        Files.move(former(), root, StandardCopyOption.ATOMIC_MOVE);
      }
      Disk.sync(Disk.parent(root));
      // Half of it must never be taken for the whole.
      Path rubbish = unborn().root();
      Disk.deleteTree(rubbish);
      if (Files.exists(former(), LinkOption.NOFOLLOW_LINKS)) {
        Files.move(former(), rubbish, StandardCopyOption.ATOMIC_MOVE);
        Disk.sync(own);
      }
    }
    Disk.deleteTree(unborn().root());
  }

  Path meta() {
    return root.resolve(HoodieTableMetaClient.METAFOLDER_NAME);
  }

  Path properties() {
    return meta().resolve(HoodieTableConfig.HOODIE_PROPERTIES_FILE);
  }

  Path timeline() {
    return meta().resolve(HoodieTableMetaClient.TIMELINEFOLDER_NAME);
  }

  /** Only the holder of the lock may call this. */
  void publish(Path target, byte[] content) throws IOException {
    Disk.publish(own.resolve("draft"), target, content);
  }

  void moveIn(List<StagedFile> files, String instant) throws IOException {
    Set<Path> changed = new HashSet<>();
    for (StagedFile file : files) {
      Path folder = root.resolve(file.partition());
      markPartition(file.partition(), instant);
      Files.move(
          file.path(), folder.resolve(file.path().getFileName()), StandardCopyOption.ATOMIC_MOVE);
      for (; folder.startsWith(root); folder = Disk.parent(folder)) {
        changed.add(folder);
      }
    }
    for (Path folder : changed) {
      Disk.sync(folder);
    }
  }

  /** Readers look only into folders that have the marker. */
  void markPartition(String partition, String instant) throws IOException {
    Path marker = root.resolve(partition).resolve(PARTITION_MARKER);
    if (!Files.exists(marker)) {
      Files.createDirectories(Disk.parent(marker));
      int depth = partition.isEmpty() ? 0 : Path.of(partition).getNameCount();
      String content = "commitTime=" + instant + "\npartitionDepth=" + depth + "\n";
      publish(marker, content.getBytes(StandardCharsets.ISO_8859_1));
    }
  }

  /** Deletes data files for good, and the folders of partitions that have none left. */
  void delete(List<DataFile> files) throws IOException {
    for (DataFile file : files) {
      Disk.delete(file.path(root));
    }
    for (String partition : files.stream().map(DataFile::partition).distinct().toList()) {
      Path folder = root.resolve(partition);
      while (!folder.equals(root)
          && Disk.names(folder).stream().allMatch(PARTITION_MARKER::equals)) {
        Files.deleteIfExists(folder.resolve(PARTITION_MARKER));
        Files.deleteIfExists(folder);
        folder = Disk.parent(folder);
      }
      Disk.sync(folder);
    }
  }

  @Override
  public String toString() {
    return "Lake table %s at %s".formatted(name, root);
  }
}
