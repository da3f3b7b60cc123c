package io.lakeferry.sink.engine;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.BatchObjects;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.RowKey;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.zip.CRC32C;

/**
 * The key filter tells at a glance that most rows of a batch have none of some keys. It has one bit
 * for each key's hash, so that it stays in the processor's cache where a set of the keys would not.
 */
final class KeyFilter {
  private static final int BITS_PER_KEY = 32;
  private static final int MAX_BITS = 1 << 26;
  private static final long SPREAD = 0x9e3779b97f4a7c15L;

  private final long[] words;
  private final int shift;
  private final CRC32C checksum = new CRC32C();
  private long[] hashes = {};

  KeyFilter(List<Column> key, Collection<RowKey> keys) {
    long bits =
        Long.highestOneBit(Math.min(MAX_BITS, Long.SIZE + (long) BITS_PER_KEY * keys.size()));
    this.words = new long[(int) (bits / Long.SIZE)];
    this.shift = Long.numberOfLeadingZeros(bits - 1);
    ColumnBatch one = ColumnBatch.forSingleRows(new TableSchema(key, List.of()));
    for (RowKey wanted : keys) {
      BatchObjects.appendValues(one, new CellReader(wanted.bytes()).readRow(one.schema()));
      one.endRow();
      look(one);
      long bit = hashes[0] >>> shift;
      words[(int) (bit / Long.SIZE)] |= 1L << bit;
      one.clear();
    }
  }

  /** Takes the batch that {@link #mayMatch} is about to be asked of. */
  void look(ColumnBatch keys) {
    if (hashes.length < keys.size()) {
      hashes = new long[keys.size()];
    }
    Arrays.fill(hashes, 0, keys.size(), 0);
    for (int i = 0; i < keys.width(); i++) {
      ColumnVector column = keys.column(i);
      for (int row = 0; row < keys.size(); row++) {
        long mixed = (hashes[row] + hashOf(column, row)) * SPREAD;
        hashes[row] = (mixed ^ mixed >>> Integer.SIZE) * SPREAD;
      }
    }
  }

  private long hashOf(ColumnVector column, int row) {
    if (!column.hasValue(row)) {
      return 0;
    }
    if (column.holdsNumbers()) {
      return column.getLong(row);
    }
    if (column.type().kind() == LakeType.Kind.DECIMAL) {
      // Another vector may hold the same decimal as a number.
      return column.getDecimal(row).unscaledValue().longValue();
    }
    checksum.reset();
    checksum.update(column.bytes(), column.start(row), column.length(row));
    return checksum.getValue();
  }

  boolean mayMatch(int row) {
    long bit = hashes[row] >>> shift;
    return (words[(int) (bit / Long.SIZE)] & 1L << bit) != 0;
  }
}
