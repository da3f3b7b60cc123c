package io.lakeferry.sink.iceberg;

import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.iceberg.BaseMetastoreTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CleanableFailure;

/** What came of a swap that was answered with a failure. Only a refused one's files may go. */
enum Landing {
  LANDED,
  REFUSED,
  UNKNOWN;

  static Landing after(RuntimeException failure, StagedTable staged, Optional<StagedTable> found) {
    Snapshot ours = staged.current().currentSnapshot();
    TableMetadata now = found.map(StagedTable::current).orElse(null);
    if (now != null && now.snapshot(ours.snapshotId()) != null) {
      return LANDED;
    }
    if (now != null && mayHaveExpired(ours, now)) {
      return UNKNOWN;
    }
    return isFinal(failure, staged.real()) ? REFUSED : UNKNOWN;
  }

  /** The table has given out its sequence number, and no longer shows to whom. */
  private static boolean mayHaveExpired(Snapshot ours, TableMetadata table) {
    return table.lastSequenceNumber() >= ours.sequenceNumber()
        && table.snapshots().stream()
            .noneMatch(other -> other.sequenceNumber() == ours.sequenceNumber());
  }

  /** Whether a failure rules out that the request is still on its way to the catalog. */
  private static boolean isFinal(RuntimeException failure, TableOperations table) {
    boolean metadataNotWritten =
        table instanceof BaseMetastoreTableOperations && failure instanceof UncheckedIOException;
    return metadataNotWritten
        || failure instanceof CleanableFailure
        || failure instanceof AlreadyExistsException;
  }
}
