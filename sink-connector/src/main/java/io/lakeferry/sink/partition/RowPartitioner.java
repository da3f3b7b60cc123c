package io.lakeferry.sink.partition;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.Unchanged;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.MalformedDataException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This class computes the partition and the sort key of rows with one list of columns. A column
 * that they lack counts as NULL, so rows of a schema that has grown or widened sort together with
 * the earlier ones. It is not thread-safe.
 */
public final class RowPartitioner {
  private final List<PartitionBy> partitionBy;
  private final LakeType[] types;
  private final int[] partitionCells;
  private final int[] clusterCells;

  /** It ends with the last column that is needed. */
  private final boolean[] needed;

  private final @Nullable Object[] cells;
  private final SortKeyEncoder key = new SortKeyEncoder();

  /**
   * Prepares for rows with these columns.
   *
   * @throws io.lakeferry.common.TableException if one is of an unsuitable type
   */
  public RowPartitioner(String table, Partitioning partitioning, List<Column> columns) {
    partitioning.check(table, columns);
    List<String> names = columns.stream().map(Column::name).toList();
    partitionBy = partitioning.partitionBy();
    types = columns.stream().map(Column::type).toArray(LakeType[]::new);
    partitionCells =
        partitionBy.stream().map(PartitionBy::column).mapToInt(names::indexOf).toArray();
    clusterCells = partitioning.clusterBy().stream().mapToInt(names::indexOf).toArray();
    cells = new Object[types.length];
    needed =
        new boolean
            [1
                + IntStream.concat(IntStream.of(partitionCells), IntStream.of(clusterCells))
                    .max()
                    .orElse(-1)];
    for (int[] used : List.of(partitionCells, clusterCells)) {
      Arrays.stream(used).filter(cell -> cell >= 0).forEach(cell -> needed[cell] = true);
    }
  }

  /** Copies the one row that the reader has left. */
  public SortableRow withSortKey(CellReader in, int tag) {
    int start = in.position();
    int end = start + in.remaining();
    read(in);
    for (int i = 0; i < partitionCells.length; i++) {
      key.add(partitionValue(i));
    }
    int partitionEnd = key.size();
    for (int cell : clusterCells) {
      key.add(cell < 0 ? null : cells[cell]);
    }
    int keyEnd = key.size();
    return new SortableRow(key.takeWith(in.buffer(), start, end), partitionEnd, keyEnd, tag);
  }

  /** Gives the reader's row a value for each entry of partition.by. */
  public List<@Nullable Object> partitionOf(CellReader in) {
    read(in);

    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < partitionCells.length; i++) {
      values.add(partitionValue(i));
    }
    return values;
  }

  private @Nullable Object partitionValue(int entry) {
    int cell = partitionCells[entry];
    return cell < 0 ? null : partitionBy.get(entry).valueOf(types[cell], cells[cell]);
  }

  private void read(CellReader in) {
    for (int i = 0; i < needed.length; i++) {
      if (!needed[i]) {
        in.skipCell(types[i]);
        continue;
      }
      cells[i] = in.readCell(types[i]);
      if (cells[i] == Unchanged.VALUE) {
        throw new MalformedDataException("a cell is neither null nor a value");
      }
    }
  }

  /**
   * This encoder turns values into bytes that, compared unsigned, are in the values' order: NULL
   * first, text by code point, and NaN last. No encoding is the start of another, and widening a
   * type changes none.
   */
  private static final class SortKeyEncoder {
    private static final int ESCAPED_ZERO = 0xff;

    private byte[] bytes = new byte[64];
    private int size;

    void add(@Nullable Object value) {
      if (value == null) {
        put(0);
        return;
      }
      put(1);
      if (value instanceof Long || value instanceof Integer) {
        putLong(((Number) value).longValue() ^ Long.MIN_VALUE);
      } else if (value instanceof String text) {
        putTerminated(text.getBytes(StandardCharsets.UTF_8));
      } else if (value instanceof BigDecimal decimal) {
        BigInteger unscaled = decimal.unscaledValue();
        putLong(unscaled.shiftRight(Long.SIZE).longValue() ^ Long.MIN_VALUE);
        putLong(unscaled.longValue());
      } else if (value instanceof Number floating) {
        long bits = Double.doubleToLongBits(floating.doubleValue());
        putLong(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE);
      } else if (value instanceof Boolean truth) {
        put(truth ? 1 : 0);
      } else {
        putTerminated((byte[]) value);
      }
    }

    private void putTerminated(byte[] value) {
      for (byte next : value) {
        put(next);
        if (next == 0) {
          put(ESCAPED_ZERO);
        }
      }
      put(0);
      put(0);
    }

    private void putLong(long bits) {
      for (int shift = Long.SIZE - Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
        put((int) (bits >>> shift));
      }
    }

    private void put(int next) {
      if (size == bytes.length) {
        bytes = Arrays.copyOf(bytes, size * 2);
      }
      bytes[size++] = (byte) next;
    }

    int size() {
      return size;
    }

    /** What was added, followed by the given bytes. It starts afresh afterwards. */
    byte[] takeWith(byte[] tail, int start, int end) {
      byte[] whole = Arrays.copyOf(bytes, size + end - start);
      System.arraycopy(tail, start, whole, size, end - start);
      size = 0;
      return whole;
    }
  }
}
