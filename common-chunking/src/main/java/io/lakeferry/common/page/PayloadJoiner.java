package io.lakeferry.common.page;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.BatchConsumer;
import io.lakeferry.common.parquet.RowGroup;
import io.lakeferry.common.parquet.RowGroupCodec;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.MalformedDataException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * The payload joiner decodes the payloads of one chunk or transaction, in order. It joins the
 * pieces of a row that was too large for one payload, and those of a row group.
 */
public final class PayloadJoiner {
  private final List<Payload> unfinished = new ArrayList<>();
  private final PieceQueue group = new PieceQueue();
  private long unfinishedBytes;
  private int groupBytesToCome;
  private long groupRows;

  /**
   * Hands over the loaded rows that this payload completes, if any.
   *
   * @param elementCheck hears how many list elements a joined row has, before it is decoded. A
   *     batch takes nine bytes for an element that may be stored in one.
   */
  public void addRows(Payload payload, LongConsumer elementCheck, BatchConsumer taker) {
    boolean joins = !unfinished.isEmpty();
    if (!joins && payload.layout() == Payload.Layout.ROW_GROUP) {
      addPiece(payload, taker);
      return;
    }
    checkGroupEnded();
    if (!joins && payload.layout() == Payload.Layout.STRIPS) {
      taker.append(payload.readStrips());
      return;
    }
    readCells(payload, elementCheck).ifPresent(taker::append);
  }

  private Optional<ColumnBatch> readCells(Payload payload, LongConsumer elementCheck) {
    boolean joins = !unfinished.isEmpty();
    Optional<CellReader> cells = add(payload);
    if (joins) {
      cells.ifPresent(row -> elementCheck.accept(countElements(payload.schema(), row.buffer())));
    }
    return cells.map(rows -> BatchCells.readRows(payload.schema(), payload.count(), rows));
  }

  private void addPiece(Payload payload, BatchConsumer taker) {
    if (group.size() > 0 && groupBytesToCome != payload.size() + payload.layoutBytes()) {
      throw new MalformedDataException("it does not continue the row group before it");
    }
    group.add(payload.compressed());
    groupRows += payload.count();
    groupBytesToCome = payload.layoutBytes();
    if (groupBytesToCome == 0) {
      RowGroup rows = RowGroupCodec.decode(payload.schema(), group::take);
      if (group.size() > 0 || rows.rows() != groupRows) {
        throw new MalformedDataException("its row group is not of the size that its pages claim");
      }
      groupRows = 0;
      taker.append(rows);
    }
  }

  /**
   * Refuses a chunk that ends within a row group, whose pieces have counted rows that never come.
   */
  public void checkGroupEnded() {
    if (group.size() > 0) {
      throw new MalformedDataException("a row group has no end");
    }
  }

  private static long countElements(TableSchema schema, byte[] row) {
    CellReader in = new CellReader(row);
    long elements = 0;
    for (Column column : schema.columns()) {
      if (in.readPresent()) {
        if (column.type().kind() == LakeType.Kind.LIST) {
          elements += new CellReader(row, in.position(), row.length).readLength();
        }
        in.skipValue(column.type());
      }
    }
    return elements;
  }

  /** Returns the changes or rows that end in this payload, if any do, as encoded cells. */
  public Optional<CellReader> add(Payload payload) {
    if (unfinished.isEmpty() && payload.count() > 0) {
      return Optional.of(new CellReader(payload.expand()));
    }
    if (payload.layout() != Payload.Layout.CELLS || payload.count() > 1) {
      throw new MalformedDataException("the row before it has no end");
    }
    if (payload.size() == 0) {
      return Optional.empty();
    }
    unfinished.add(payload);
    unfinishedBytes += payload.size();
    if (unfinishedBytes > Payload.MAX_ROW_BYTES) {
      throw new MalformedDataException("a row is larger than " + Payload.MAX_ROW_BYTES + " bytes");
    }
    if (payload.count() == 0) {
      return Optional.empty();
    }
    ByteBuffer row = ByteBuffer.allocate((int) unfinishedBytes);
    unfinished.forEach(piece -> row.put(piece.expand()));
    unfinished.clear();
    unfinishedBytes = 0;
    return Optional.of(new CellReader(row.array()));
  }
}
