package io.lakeferry.sink.iceberg.catalog;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.hadoop.HadoopTableOperations;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits a table's metadata and hands it back to Iceberg, which would otherwise fetch and parse
 * the file that it has just written. Iceberg has no public way to do so: this takes reflective
 * access, to check at each upgrade. Where that fails, the file is parsed as usual.
 */
public final class WrittenVersion {
  private static final Logger LOG = LoggerFactory.getLogger(WrittenVersion.class);

  /** Iceberg draws the file's name at random, and tells it only to the FileIO. */
  private static final ThreadLocal<String> LAST_FILE = new ThreadLocal<>();

  private WrittenVersion() {}

  static void noteOutput(String location) {
    if (location.endsWith(".metadata.json")) {
      LAST_FILE.set(location);
    }
  }

  /**
   * Swaps exactly the base, which is null for a new table, for the next version.
   *
   * @return the table's version after that, unless it cannot be told just now
   */
  public static Optional<TableMetadata> commit(
      TableOperations table, @Nullable TableMetadata base, TableMetadata next) {
    LAST_FILE.remove();
    table.commit(base, next);
    String file = LAST_FILE.get();
    LAST_FILE.remove();
    try {
      if (base != null) {
        forgetOldManifests(base);
      }
      if (table instanceof HadoopTableOperations) {
        handToHadoop(table, next);
      } else if (table instanceof BaseMetastoreTableOperations && file != null) {
        handToMetastore(table, storedAt(file, next));
      }
      return Optional.of(table.current());
    } catch (ReflectiveOperationException | RuntimeException e) {
      LOG.debug("The metadata of {} will be read again", next.location(), e);
      return Optional.empty();
    }
  }

  /**
   * A snapshot keeps its list of manifests once a commit has built on it. As the snapshots pass
   * from version to version without being parsed again, all of those lists would stay in memory.
   */
  private static void forgetOldManifests(TableMetadata base) throws ReflectiveOperationException {
    Snapshot head = base.currentSnapshot();
    if (head == null) {
      return;
    }
    for (String name : List.of("allManifests", "dataManifests", "deleteManifests")) {
      Field manifests = head.getClass().getDeclaredField(name);
      manifests.setAccessible(true);
      for (Snapshot snapshot : base.snapshots()) {
        if (snapshot.snapshotId() != head.snapshotId()) {
          manifests.set(snapshot, null);
        }
      }
    }
  }

  private static void handToMetastore(TableOperations table, TableMetadata stored)
      throws ReflectiveOperationException {
    Method refresh =
        BaseMetastoreTableOperations.class.getDeclaredMethod(
            "refreshFromMetadataLocation",
            String.class,
            Predicate.class,
            int.class,
            Function.class);
    refresh.setAccessible(true);
    Function<String, TableMetadata> loader = location -> stored;
    refresh.invoke(table, stored.metadataFileLocation(), null, 0, loader);
  }

  private static void handToHadoop(TableOperations table, TableMetadata next)
      throws ReflectiveOperationException {
    Field version = HadoopTableOperations.class.getDeclaredField("version");
    Field metadata = HadoopTableOperations.class.getDeclaredField("currentMetadata");
    version.setAccessible(true);
    metadata.setAccessible(true);
    int number = version.get(table) instanceof Integer last ? last + 1 : 1;
    String extension =
        TableMetadataParser.getFileExtension(
            next.property(
                TableProperties.METADATA_COMPRESSION,
                TableProperties.METADATA_COMPRESSION_DEFAULT));
    metadata.set(table, storedAt(table.metadataFileLocation("v" + number + extension), next));
    version.set(table, number);
  }

  private static TableMetadata storedAt(String file, TableMetadata next) {
    return TableMetadata.buildFrom(next).withMetadataLocation(file).discardChanges().build();
  }
}
