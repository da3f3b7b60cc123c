package io.lakeferry.sink.iceberg.catalog;

import java.util.Arrays;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hadoop.HadoopCatalog;

/** Iceberg's Hadoop catalog, except that it refuses a name which is not that of one folder. */
final class LakeHadoopCatalog extends HadoopCatalog {
  @Override
  protected boolean isValidIdentifier(TableIdentifier table) {
    return isFolderName(table.name())
        && Arrays.stream(table.namespace().levels()).allMatch(LakeHadoopCatalog::isFolderName);
  }

  private static boolean isFolderName(String name) {
    return name.matches("[^/:]+") && !name.matches("\\.\\.?");
  }
}
