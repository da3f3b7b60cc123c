package io.lakeferry.sink.document;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.common.row.RowBlock;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.EditGuard;
import org.jspecify.annotations.Nullable;

/** Spreads a load's blocks, bytes to bytes. */
final class SpreadAppender implements Appender {
  /** Sparse rows grow many times over, as each column that they lack takes a byte. */
  private static final int BLOCK_BYTES = 512 << 10;

  private final Appender lake;
  private final DocumentEdit edit;
  private final EditGuard guard;
  private final CellWriter out = new CellWriter();
  private @Nullable Spreader spreader;

  SpreadAppender(Appender lake, DocumentEdit edit, EditGuard guard) {
    this.guard = guard;
    this.lake = lake;
    this.edit = edit;
  }

  @Override
  public void append(RowBlock rows) {
    if (spreader == null && !SpreadColumns.hasDocuments(rows.schema())) {
      lake.append(rows);
    } else {
      guard.step(() -> appendDocuments(rows));
    }
  }

  private void appendDocuments(RowBlock rows) {
    if (spreader == null) {
      spreader = edit.spreader(rows.schema());
    } else if (!spreader.source().equals(rows.schema())) {
      throw new MalformedDataException("the rows of one load differ in their schema");
    }
    learn(spreader, rows);
    spread(spreader, rows);
  }

  /** A pass of its own, so that a block's new columns come in one step. */
  private void learn(Spreader fields, RowBlock rows) {
    CellReader in = rows.reader();
    for (int i = 0; i < rows.count(); i++) {
      fields.learn(in);
    }
    if (in.remaining() > 0 || rows.count() < 0) {
      throw new MalformedDataException("a block does not hold the number of rows that it states");
    }
    if (fields.catchUp()) {
      edit.makeRoom(fields.schema());
    }
  }

  private void spread(Spreader fields, RowBlock rows) {
    CellReader in = rows.reader();
    int first = 0;
    for (int end = 1; end <= rows.count(); end++) {
      fields.spread(in, out);
      if (out.size() >= BLOCK_BYTES || end == rows.count()) {
        RowBlock block = new RowBlock(fields.schema(), end - first, out.toByteArray());
        out.clear();
        lake.append(block);
        first = end;
      }
    }
  }

  @Override
  public void close() {
    lake.close();
  }
}
