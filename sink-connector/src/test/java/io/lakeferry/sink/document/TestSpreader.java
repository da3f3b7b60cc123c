package io.lakeferry.sink.document;

import static io.lakeferry.sink.document.DocumentContract.DOCUMENTS;
import static io.lakeferry.sink.document.DocumentContract.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.RowBlock;
import io.lakeferry.sink.lake.TestRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Spreads one document after another, with no lake. */
final class TestSpreader {
  private final SpreadColumns columns;
  private final Spreader spreader;

  TestSpreader() {
    this(0);
  }

  /** For a table that has this many other columns. */
  TestSpreader(int others) {
    columns =
        new SpreadColumns(
            TABLE, IntStream.range(0, others).mapToObj(i -> "other" + i).toList(), Map.of());
    columns.adopt(DOCUMENTS);
    spreader = new Spreader(DOCUMENTS, columns);
  }

  List<SpreadColumn> columns() {
    return columns.of(DOCUMENTS);
  }

  /** The cells that are not NULL, by column. */
  Map<String, Object> spread(byte[] document) {
    RowBlock row = TestRows.block(DOCUMENTS, List.<Object[]>of(TestRows.cells(null, document)));
    spreader.learn(row.reader());
    spreader.catchUp();
    CellWriter out = new CellWriter();
    spreader.spread(row.reader(), out);
    CellReader in = new CellReader(out.toByteArray());
    Map<String, Object> cells = new HashMap<>();
    spreader
        .schema()
        .columns()
        .forEach(column -> cells.put(column.name(), in.readCell(column.type())));
    assertThat(in.remaining()).isZero();
    cells.values().removeIf(Objects::isNull);
    return cells;
  }
}
