package io.lakeferry.sink.write;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.RowGroup;
import io.lakeferry.common.parquet.RowGroupEncoder;
import io.lakeferry.sink.lake.HistoryNumbering;
import io.lakeferry.sink.lake.Strategy;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Describes and builds the rows of an appended table. They have the source's columns, all optional,
 * followed by {@code _op}, {@code _position} and {@code _changed_at}.
 */
public final class HistorySchema {
  public static final Column OP = new Column("_op", LakeType.STRING, false);
  public static final Column POSITION = new Column("_position", LakeType.STRING, false);
  private static final Column CHANGED_AT = new Column("_changed_at", LakeType.TIMESTAMPTZ, false);
  private static final Column MISSING =
      new Column("_missing", LakeType.listOf(LakeType.STRING), true);

  /** A name that looks escaped is escaped too, so that no two columns ever share one. */
  private static final Pattern TAKEN =
      Pattern.compile("(_source)*_(op|position|changed_at|missing)", Pattern.CASE_INSENSITIVE);

  private final TableSchema source;
  private final TableSchema schema;
  private final int width;

  /** What a row records. */
  enum HistoryOperation {
    LOAD,
    INSERT,
    UPDATE,
    DELETE,
    TRUNCATE,
    /** The rows before it may have a gap, and a load follows. */
    RELOAD;

    private final String word = name().toLowerCase(Locale.ROOT);
  }

  public HistorySchema(TableSchema source) {
    this(source, List.of(OP, POSITION, CHANGED_AT));
  }

  private HistorySchema(TableSchema source, List<Column> added) {
    this.source = source;
    this.width = source.columns().size();
    Stream<Column> own =
        source.columns().stream()
            .map(column -> new Column(nameOf(column.name()), column.type(), true));
    this.schema =
        new TableSchema(Stream.concat(own, added.stream()).toList(), List.of(POSITION.name()));
  }

  /** The schema that a table of this strategy has in the lake. */
  public static TableSchema inLake(TableSchema source, Strategy strategy) {
    return strategy == Strategy.APPEND ? new HistorySchema(source).schema : source;
  }

  /** With the column that names the values which neither the log nor the table had. */
  HistorySchema withMissing() {
    return new HistorySchema(source, List.of(OP, POSITION, CHANGED_AT, MISSING));
  }

  /** Whether a column of the lake table is one of those that the source does not have. */
  public static boolean isAdded(String column) {
    return Stream.of(OP, POSITION, CHANGED_AT, MISSING).map(Column::name).anyMatch(column::equals);
  }

  /** What the lake table calls a column of the source. */
  public static String nameOf(String column) {
    return TAKEN.matcher(column).matches() ? "_source" + column : column;
  }

  public TableSchema schema() {
    return schema;
  }

  /** The cells may be fewer than the source's columns. {@code at} is in microseconds. */
  @Nullable Object[] row(@Nullable Object[] cells, HistoryOperation op, String position, long at) {
    @Nullable Object[] row = Arrays.copyOf(cells, schema.columns().size());
    row[width] = op.word;
    row[width + 1] = position;
    row[width + 2] = at;
    return row;
  }

  /** The same for loaded rows, whose vectors it shares. */
  ColumnBatch loaded(ColumnBatch rows, Supplier<String> positions, long at) {
    return rows.withColumns(schema, stamps(rows.size(), positions, at));
  }

  /** The same for a row group, whose chunks it shares. */
  RowGroup loaded(RowGroup rows, Supplier<String> positions, long at) {
    TableSchema added = new TableSchema(List.of(OP, POSITION, CHANGED_AT), List.of());
    try (RowGroupEncoder encoder = new RowGroupEncoder(added, rows.bytes())) {
      rows.batchRows()
          .forEach(size -> encoder.add(new ColumnBatch(added, stamps(size, positions, at), size)));
      return rows.with(
          schema,
          Stream.concat(rows.columns().stream(), encoder.take().columns().stream()).toList());
    }
  }

  private static List<ColumnVector> stamps(int rows, Supplier<String> positions, long at) {
    byte[] load = HistoryOperation.LOAD.word.getBytes(StandardCharsets.UTF_8);
    ColumnVector ops = new ColumnVector(OP.type());
    ColumnVector places = new ColumnVector(POSITION.type());
    ColumnVector times = new ColumnVector(CHANGED_AT.type());
    for (int row = 0; row < rows; row++) {
      ops.appendBytes(load);
      places.appendString(positions.get());
      times.appendLong(at);
    }
    return List.of(ops, places, times);
  }

  /** Whether a stored row has the values that its key has now. */
  boolean isCurrent(@Nullable Object[] row, HistoryNumbering numbering) {
    return !HistoryOperation.DELETE.word.equals(row[width])
        && !numbering.isSuperseded(positionOf(row));
  }

  /** The position of a stored row. */
  String positionOf(@Nullable Object[] row) {
    return String.valueOf(row[width + 1]);
  }

  /** Whether a stored row says that every row before it is gone. */
  boolean endsAll(@Nullable Object[] row) {
    return HistoryOperation.TRUNCATE.word.equals(row[width])
        || HistoryOperation.RELOAD.word.equals(row[width]);
  }

  /** Only {@link #withMissing} can say. */
  boolean misses(@Nullable Object[] row, int column) {
    return row[width + 3] instanceof List<?> names
        && names.contains(schema.columns().get(column).name());
  }

  /** Only {@link #withMissing} can take them. */
  void setMissing(@Nullable Object[] row, List<Integer> columns) {
    columns.forEach(column -> row[column] = null);
    row[width + 3] = columns.stream().map(column -> schema.columns().get(column).name()).toList();
  }

  /** A row's source cells with the added cells of another. */
  @Nullable Object[] stampedLike(@Nullable Object[] row, @Nullable Object[] other) {
    @Nullable Object[] stamped = other.clone();
    System.arraycopy(row, 0, stamped, 0, width);
    return stamped;
  }
}
