package io.lakeferry.sink.hudi.timeline;

import io.lakeferry.sink.lake.LakeName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.HoodieTableMetaClient;

/**
 * Where the parts of one table are.
 *
 * @param own holds the lock and unpublished files. It is beside the table, so that the table's own
 *     folder can appear whole with its first commit.
 */
record TableFolder(LakeName name, Path root, Path own) {
  static TableFolder at(LakeName name, Path root) {
    return new TableFolder(
        name, root, root.resolveSibling(".lakeferry").resolve(root.getFileName()));
  }

  /** Where the table is put together before it exists. */
  TableFolder unborn() {
    return new TableFolder(name, own.resolve("new-table"), own);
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

  void moveIn(List<StagedFile> files) throws IOException {
    for (StagedFile file : files) {
      Files.move(
          file.path(), root.resolve(file.path().getFileName()), StandardCopyOption.ATOMIC_MOVE);
    }
    Disk.sync(root);
  }

  @Override
  public String toString() {
    return "Lake table %s at %s".formatted(name, root);
  }
}
