package io.lakeferry.sink.lake;

import static org.assertj.core.api.Assertions.fail;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.Lineage;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.PayloadCutter;
import io.lakeferry.common.page.PayloadJoiner;
import io.lakeferry.common.parquet.BatchConsumer;
import io.lakeferry.common.row.BatchObjects;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Builds schemas and rows, and makes rows comparable. */
public final class TestRows {
  public static final TableSchema PEOPLE =
      keyed(required("id", LakeType.LONG), optional("name", LakeType.STRING));

  private TestRows() {}

  public static Column required(String name, LakeType type) {
    return new Column(name, type, false);
  }

  public static Column optional(String name, LakeType type) {
    return new Column(name, type, true);
  }

  /** The first column is the key. */
  public static TableSchema keyed(Column... columns) {
    return new TableSchema(List.of(columns), List.of(columns[0].name()));
  }

  public static List<Object> row(Object... cells) {
    return Arrays.stream(cells).map(TestRows::comparable).toList();
  }

  private static Object comparable(Object cell) {
    if (cell instanceof List<?> list) {
      return row(list.toArray());
    }
    return cell instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : cell;
  }

  public static Object[] cells(Object... cells) {
    return cells;
  }

  public static List<Object[]> people(long from, long to) {
    return LongStream.range(from, to).mapToObj(id -> cells(id, "p" + id)).toList();
  }

  public static List<List<Object>> rows(List<Object[]> rows) {
    return rows.stream().map(TestRows::row).toList();
  }

  public static ColumnBatch block(TableSchema schema, List<Object[]> rows) {
    ColumnBatch batch = new ColumnBatch(schema);
    for (Object[] row : rows) {
      BatchObjects.appendValues(batch, row);
      batch.endRow();
    }
    return batch;
  }

  /** Hands over the rows as a load's pages bring them. */
  public static void forEachPage(TableSchema schema, List<Object[]> rows, BatchConsumer taker) {
    PayloadJoiner joiner = new PayloadJoiner();
    Consumer<Payload> pages = payload -> joiner.addRows(payload, elements -> {}, taker);
    pages.accept(cut(schema, rows, pages));
  }

  /** Rows that fit one page, as it brings them. */
  public static ColumnBatch paged(TableSchema schema, List<Object[]> rows) {
    ColumnBatch all = new ColumnBatch(schema);
    forEachPage(
        schema,
        rows,
        batch -> {
          for (int row = 0; row < batch.size(); row++) {
            all.appendValues(batch, row);
            all.endRow();
          }
        });
    return all;
  }

  /** For rows that fit one page. */
  public static Payload payload(TableSchema schema, List<Object[]> rows) {
    return cut(schema, rows, full -> fail("The rows need more than one page"));
  }

  /** Returns the last payload, after handing over the others. */
  public static Payload cut(TableSchema schema, List<Object[]> rows, Consumer<Payload> full) {
    try (PayloadCutter cutter =
        new PayloadCutter(
            new TableId("public", "t"),
            schema,
            Integer.MAX_VALUE,
            Payload.Layout.ROW_GROUP,
            full,
            () -> {})) {
      for (Object[] row : rows) {
        BatchObjects.appendValues(cutter.batch(), row);
        cutter.endRow();
      }
      return cutter.take();
    }
  }

  public static PageProgress progress(long last) {
    return new PageProgress(
        "origin",
        new TableId("public", "t"),
        new ReplicaPosition(new Lineage(1, 1, 1), LogPosition.of(last), LogPosition.of(last)),
        new PageBookmark(last, 7),
        Strategy.MERGE,
        HistoryNumbering.START);
  }
}
