package io.lakeferry.common.page;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellWriter;
import java.util.function.Consumer;

/**
 * The cell cutter cuts encoded changes or rows of one schema into payloads, by number and by bytes.
 */
public final class CellCutter {
  private final TableId table;
  private final TableSchema schema;
  private final int maxChanges;
  private final Consumer<Payload> full;
  private final CellWriter cells = new CellWriter();
  private int changes;
  private int endedBytes;

  /** Hands each payload to {@code full} as soon as the next change does not fit into it. */
  public CellCutter(TableId table, TableSchema schema, int maxChanges, Consumer<Payload> full) {
    this.table = table;
    this.schema = schema;
    this.maxChanges = maxChanges;
    this.full = full;
  }

  /** Where the next change is to be written, before {@link #endChange}. */
  public CellWriter cells() {
    return cells;
  }

  public void endChange() {
    int size = cells.size() - endedBytes;
    if (size > Payload.MAX_ROW_BYTES) {
      throw new TableException(
          "Table %s has a row of %d bytes, and the limit is %d. Shorten or delete that row, then give full.refresh a new value."
              .formatted(table, size, Payload.MAX_ROW_BYTES));
    }
    if (changes == maxChanges || (changes > 0 && cells.size() > Payload.MAX_BYTES)) {
      full.accept(take());
    }
    if (size > Payload.MAX_BYTES) {
      cutLarge();
    } else {
      changes++;
      endedBytes = cells.size();
    }
  }

  private void cutLarge() {
    for (int start = 0; start < cells.size(); start += Payload.MAX_BYTES) {
      int length = Math.min(Payload.MAX_BYTES, cells.size() - start);
      full.accept(
          Payload.of(
              schema, start + length == cells.size() ? 1 : 0, cells.buffer(), start, length));
    }
    cells.clear();
  }

  /** The number of changes that are not yet in a payload. */
  public int changes() {
    return changes;
  }

  /** Moves the changes that are not yet in a payload to the end of a buffer, uncompressed. */
  public void moveTo(CellWriter target) {
    target.writeRaw(cells.buffer(), 0, endedBytes);
    forgetChanges();
  }

  /** Removes the changes that are not yet in a payload, which may be none. */
  public Payload take() {
    Payload payload = Payload.of(schema, changes, cells.buffer(), 0, endedBytes);
    forgetChanges();
    return payload;
  }

  private void forgetChanges() {
    cells.discard(endedBytes);
    endedBytes = 0;
    changes = 0;
  }
}
