package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.iceberg.format.WriteOptions;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.TableState;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.iceberg.RowLevelOperationMode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;

/** The table properties that make a table a mirror, and what they say about it. */
final class MirrorProperties {
  static final String PROGRESS = "lakeferry.progress";

  /** The sequence number of the snapshot that the progress describes. */
  static final String SEQUENCE = "lakeferry.sequence-number";

  /** Identifier fields have no order, and cannot be optional or floating-point. */
  static final String KEY = "lakeferry.key-field-ids";

  /** See {@link io.lakeferry.sink.lake.TableEdit#setNote}. */
  static final String NOTE = "lakeferry.note";

  /** Small manifests keep down what a commit rewrites to remove one file. */
  static final Map<String, String> DEFAULTS =
      Map.of(
          TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "true",
          TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "10",
          TableProperties.MANIFEST_TARGET_SIZE_BYTES, String.valueOf(256 << 10));

  /** Has other engines keep a copy-on-write table free of delete files too. */
  static final Map<String, String> COPY_ON_WRITE =
      Map.of(
          TableProperties.DELETE_MODE, RowLevelOperationMode.COPY_ON_WRITE.modeName(),
          TableProperties.UPDATE_MODE, RowLevelOperationMode.COPY_ON_WRITE.modeName(),
          TableProperties.MERGE_MODE, RowLevelOperationMode.COPY_ON_WRITE.modeName());

  private MirrorProperties() {}

  static TableState state(LakeName name, TableOperations table) {
    TableMetadata metadata = table.current();
    String progress = metadata.properties().get(PROGRESS);
    if (progress != null) {
      return new TableState.Mirrored(Progress.fromJson(name, progress));
    }
    Snapshot head = metadata.currentSnapshot();
    boolean hasRows =
        head != null
            && head.dataManifests(table.io()).stream()
                .anyMatch(manifest -> manifest.hasAddedFiles() || manifest.hasExistingFiles());
    return hasRows ? new TableState.Foreign() : new TableState.Vacant();
  }

  static List<Integer> keyIds(TableMetadata metadata) {
    return Arrays.stream(metadata.property(KEY, "").split(","))
        .filter(id -> id.matches("\\d{1,9}"))
        .map(Integer::valueOf)
        .toList();
  }

  static Map<String, String> of(Progress progress, long sequence, List<Integer> keyIds) {
    return Map.of(
        PROGRESS, progress.toJson(),
        SEQUENCE, String.valueOf(sequence),
        KEY, keyIds.stream().map(String::valueOf).collect(Collectors.joining(",")));
  }

  /** Refuses a table that someone has changed in a way that changes cannot build on. */
  static void checkChangeable(LakeName name, TableMetadata metadata) {
    if (!descendsFromProgress(metadata)) {
      throw Refusals.needsReload(
          name, "someone rolled it back or replaced it, so it lacks changes that were applied");
    }
  }

  private static boolean descendsFromProgress(TableMetadata metadata) {
    long ours = metadata.propertyAsLong(SEQUENCE, -1);
    Snapshot snapshot = metadata.currentSnapshot();
    while (snapshot != null && snapshot.sequenceNumber() > ours && snapshot.parentId() != null) {
      snapshot = metadata.snapshot(snapshot.parentId());
      if (snapshot == null) {
        return true; // Expired: all that remains is newer than our commit.
      }
    }
    return snapshot != null && snapshot.sequenceNumber() == ours;
  }

  /** Why new tables cannot have this property. */
  static Optional<String> objection(String property, String value) {
    if (property.equals(TableProperties.FORMAT_VERSION) && !value.matches("[23]")) {
      return Optional.of("Set it to 2 or 3.");
    }
    if (property.equals(TableProperties.DEFAULT_FILE_FORMAT)
        && !value.equalsIgnoreCase("parquet")) {
      return Optional.of("Remove it, and choose the format with loader.file.format.");
    }
    if (property.startsWith("lakeferry.")) {
      return Optional.of("Lakeferry sets this property itself. Remove it.");
    }
    if (property.equals(TableProperties.ENCRYPTION_TABLE_KEY)) {
      return Optional.of("Lakeferry cannot write encrypted tables. Remove it.");
    }
    try {
      WriteOptions unused = WriteOptions.of("", Map.of(property, value), new Schema(), 1);
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.of(e.getMessage() + ".");
    }
  }
}
