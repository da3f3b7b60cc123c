package io.lakeferry.source.envelope;

import io.lakeferry.common.model.Change;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.ChangeCodec;
import org.jspecify.annotations.Nullable;

/**
 * A change with what an envelope tells of it and a page does not. It crosses a task's outbox in the
 * payload of a page, which never leaves the task.
 *
 * @param update whether the row existed before
 * @param before the old row, as far as the log has it
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are on the hot path, and are never compared whole.
public record RowEvent(Change change, boolean update, @Nullable Object @Nullable [] before) {

  /** A truncate is encoded as in any page. */
  public byte[] encode(ChangeCodec codec) {
    CellWriter out = new CellWriter();
    codec.write(change, out);
    out.writeBoolean(update);
    out.writeBoolean(before != null);
    if (before != null) {
      out.writeRow(codec.schema(), before);
    }
    return out.toByteArray();
  }

  static RowEvent read(ChangeCodec codec, CellReader in) {
    Change change = codec.read(in);
    return change instanceof Change.Truncate
        ? new RowEvent(change, false, null)
        : new RowEvent(
            change, in.readBoolean(), in.readBoolean() ? in.readRow(codec.schema()) : null);
  }
}
