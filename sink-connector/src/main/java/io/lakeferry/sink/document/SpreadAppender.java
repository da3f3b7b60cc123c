package io.lakeferry.sink.document;

import io.lakeferry.common.row.Block;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.common.row.RowBlock;
import io.lakeferry.common.strip.ColumnBlock;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.EditGuard;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Spreads a load's blocks, bytes to bytes. */
final class SpreadAppender implements Appender {
  /** Sparse rows grow many times over, as each column that they lack takes a byte. */
  private static final int BLOCK_BYTES = 512 << 10;

  private final Appender lake;
  private final DocumentEdit edit;
  private final EditGuard guard;
  private final CellWriter out = new CellWriter();
  private int outRows;
  private @Nullable Spreader spreader;

  SpreadAppender(Appender lake, DocumentEdit edit, EditGuard guard) {
    this.guard = guard;
    this.lake = lake;
    this.edit = edit;
  }

  @Override
  public void append(Block rows) {
    if (spreader == null && !SpreadColumns.hasDocuments(rows.schema())) {
      lake.append(rows);
    } else {
      guard.step(() -> appendDocuments(rows));
    }
  }

  private void appendDocuments(Block rows) {
    if (spreader == null) {
      spreader = edit.spreader(rows.schema());
    } else if (!spreader.source().equals(rows.schema())) {
      throw new MalformedDataException("the rows of one load differ in their schema");
    }
    catchUp(spreader);
    Optional<ColumnBlock> ready =
        rows instanceof ColumnBlock strips ? spreader.byStrips().spread(strips) : Optional.empty();
    if (ready.isPresent()) {
      lake.append(ready.get());
    } else {
      spread(spreader, rows.rows());
    }
  }

  /** Most blocks have no new field, and are read once. */
  private void spread(Spreader fields, RowBlock rows) {
    CellReader in = rows.reader();
    int end = in.position() + in.remaining();
    int rest = in.position();
    int left = rows.count();
    for (; left > 0 && fields.spreadIfKnown(in, out); left--) {
      rest = in.position();
      endRow(fields);
    }
    flush(fields);
    learn(fields, new CellReader(in.buffer(), rest, end), left);
    for (in = new CellReader(in.buffer(), rest, end); left > 0; left--) {
      fields.spread(in, out);
      endRow(fields);
    }
    flush(fields);
  }

  /** A pass of its own, so that a block's new columns come in one step. */
  private void learn(Spreader fields, CellReader in, int count) {
    for (int i = 0; i < count; i++) {
      fields.learn(in);
    }
    if (in.remaining() > 0 || count < 0) {
      throw new MalformedDataException("a block does not hold the number of rows that it states");
    }
    catchUp(fields);
  }

  private void catchUp(Spreader fields) {
    if (fields.catchUp()) {
      edit.makeRoom(fields.schema());
    }
  }

  private void endRow(Spreader fields) {
    outRows++;
    if (out.size() >= BLOCK_BYTES) {
      flush(fields);
    }
  }

  private void flush(Spreader fields) {
    if (outRows > 0) {
      RowBlock block = new RowBlock(fields.schema(), outRows, out.toByteArray());
      out.clear();
      outRows = 0;
      lake.append(block);
    }
  }

  @Override
  public void close() {
    lake.close();
  }
}
