package io.lakeferry.sink.engine;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.index.KeyIndex;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A key scan goes through the rows that a key index lacks, for one search. It indexes some of them,
 * and compares the others with the wanted keys as they pass. Comparing is many times cheaper than
 * indexing, so no search waits for a whole table's index, which grows with each search instead.
 */
final class KeyScan {
  /** Shorter stretches would fill the room for them and save little. */
  private static final int MIN_STRETCH_ROWS = 64;

  private final KeyIndex index;
  private final List<? extends StoredColumn> key;
  private final boolean integerKey;
  private final Collection<RowKey> keys;
  private final IndexedRows.SegmentMatches matches;
  private final CellWriter cells = new CellWriter();
  private @Nullable Set<RowKey> wanted;
  private @Nullable KeyFilter filter;
  private long entriesLeft;

  /** The first row of the segment at hand that was compared and not indexed, or -1. */
  private long firstCompared;

  /** The scan adds about {@code maxEntries} to the index, not counting stretches. */
  KeyScan(
      KeyIndex index,
      List<? extends StoredColumn> key,
      Collection<RowKey> keys,
      long maxEntries,
      IndexedRows.SegmentMatches matches) {
    this.index = index;
    this.key = key;
    this.keys = keys;
    this.entriesLeft = maxEntries;
    this.matches = matches;
    LakeType first = key.get(0).column().type();
    this.integerKey =
        key.size() == 1 && (first.equals(LakeType.INT) || first.equals(LakeType.LONG));
  }

  /**
   * Takes a segment's rows from a position on, and returns up to where the index has them now.
   *
   * @param step is called now and then, and may throw to end the work
   */
  long run(RowSegment segment, int number, long from, KeyIndex.EntrySink entries, Runnable step) {
    firstCompared = -1;
    segment.readFrom(
        from,
        key,
        (batch, first) -> {
          step.run();
          int start = (int) Math.max(0, from - first);
          if (entriesLeft > 0) {
            index(segment, number, batch, start, first, entries);
          } else if (start < batch.size()) {
            firstCompared = firstCompared < 0 ? (long) first + start : firstCompared;
            compare(segment, batch, start, first);
          }
        },
        (position, cell) -> {
          step.run();
          // The index holds only a segment's first rows, so none can follow one that was compared.
          if (firstCompared < 0) {
            entries.add(cell, number, position);
          } else {
            report(
                Arrays.copyOfRange(
                    cell.buffer(), cell.position(), cell.position() + cell.remaining()),
                segment,
                position);
          }
        });
    return firstCompared < 0 ? segment.rowCount() : firstCompared;
  }

  private void index(
      RowSegment segment,
      int number,
      ColumnBatch batch,
      int start,
      int first,
      KeyIndex.EntrySink entries) {
    RoaringBitmap deleted = segment.deleted();
    for (int row = start; row < batch.size(); ) {
      int end = integerKey ? endOfStretch(batch.column(0), row) : batch.size();
      if (integerKey
          && end - row >= MIN_STRETCH_ROWS
          && index.addStretch(batch.column(0).numbers(), row, end, number, first + row)) {
        row = end;
      }
      for (; row < end; row++) {
        if (!deleted.contains(first + row)) {
          entries.add(cellsOf(batch, row).reader(), number, first + row);
          entriesLeft--;
        }
      }
    }
  }

  private static int endOfStretch(ColumnVector numbers, int from) {
    int end = from + 1;
    while (numbers.hasValue(from)
        && numbers.hasValue(end)
        && numbers.getLong(end) > numbers.getLong(end - 1)
        && Long.compareUnsigned(
                numbers.getLong(end) - numbers.getLong(from), KeyIndex.MAX_STRETCH_SPAN)
            < 0) {
      end++;
    }
    return end;
  }

  private void compare(RowSegment segment, ColumnBatch batch, int start, int first) {
    if (filter == null) {
      filter = new KeyFilter(batch.schema().columns(), keys);
    }
    filter.look(batch);
    for (int row = start; row < batch.size(); row++) {
      if (filter.mayMatch(row)) {
        report(cellsOf(batch, row).toByteArray(), segment, first + row);
      }
    }
  }

  private void report(byte[] cellsOfKey, RowSegment segment, int position) {
    if (wanted == null) {
      wanted = keys instanceof Set<RowKey> set ? set : new HashSet<>(keys);
    }
    RowKey found = new RowKey(cellsOfKey);
    if (wanted.contains(found) && !segment.deleted().contains(position)) {
      matches.accept(found, segment, position);
    }
  }

  private CellWriter cellsOf(ColumnBatch batch, int row) {
    cells.clear();
    BatchCells.writeRow(batch, row, cells);
    return cells;
  }
}
