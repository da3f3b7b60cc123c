package io.lakeferry.source.stream;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.CellCutter;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.UnitPart;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.ChangeCodec;
import io.lakeferry.source.table.LeaderOutput;
import io.lakeferry.source.table.TableLifecycle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns one table's transactions into pages. Small ones share a page. One that outgrows a page is
 * sent as it comes, in a unit of its own, so no transaction is ever held whole.
 */
final class ChangePager {
  /** Keeps the list of transactions within the room that a page has for its header. */
  private static final int MAX_TRANSACTIONS = 1000;

  /**
   * Its buffer may be twice this. From 512 KiB on, G1 in a heap of up to 2 GB takes an array for
   * humongous, and a backlog of those keeps it marking the heap over and over.
   */
  private static final int SHARED_PAGE_BYTES = 250_000;

  private final TableLifecycle<?> lifecycle;
  private final TableId table;
  private final int maxRows;
  private final LeaderOutput output;
  private @Nullable Finished finished;
  private @Nullable OpenTransaction open;

  ChangePager(TableLifecycle<?> lifecycle) {
    this.lifecycle = lifecycle;
    this.table = lifecycle.id();
    this.maxRows = lifecycle.leader().context().settings().pageSize(table);
    this.output = lifecycle.leader().output();
  }

  /** Where to write the open transaction's next change, which {@link #endChange} completes. */
  CellWriter beginChange(ChangeCodec codec) {
    if (open == null) {
      open = new OpenTransaction(codec);
    }
    return open.beginChange(codec);
  }

  /** Returns about how many bytes the change took. */
  int endChange() {
    return requireNonNull(open).endChange();
  }

  void commit(LogPosition position, long at) {
    if (open != null) {
      open.commit(position, at);
      open = null;
      lifecycle.setPrev(position);
    }
  }

  /** Forgets the open transaction. Any pages of it that were sent never get their last part. */
  void rollback() {
    open = null;
  }

  /** Sends all that is buffered, of the open transaction too. */
  void flush() {
    sendFinished();
    if (open != null) {
      open.spill();
    }
  }

  private void sendFinished() {
    if (finished != null) {
      Payload payload =
          Payload.of(
              finished.schema, finished.changes, finished.bytes.buffer(), 0, finished.bytes.size());
      UnitPart part = new UnitPart(output.run().nextUnit(), 0, true);
      send(finished.prev, part, payload, finished.transactions);
      finished = null;
    }
  }

  private void send(
      LogPosition prev, UnitPart part, Payload payload, List<Message.Transaction> ended) {
    output.send(table, new Message.Changes(lifecycle.lineage(), prev, part, payload, ended));
  }

  /** Whole transactions that wait to share a page. */
  private static final class Finished {
    private final TableSchema schema;
    private final LogPosition prev;
    private final CellWriter bytes = new CellWriter();
    private final List<Message.Transaction> transactions = new ArrayList<>();
    private int changes;

    Finished(TableSchema schema, LogPosition prev) {
      this.schema = schema;
      this.prev = prev;
    }
  }

  /** The transaction that is being read. */
  private final class OpenTransaction {
    private ChangeCodec codec;
    private CellCutter cutter;
    private int changeStart;
    private long changes;
    private long unit;
    private int parts;

    OpenTransaction(ChangeCodec codec) {
      this.codec = codec;
      this.cutter = new CellCutter(table, codec.schema(), maxRows, this::sendPart);
    }

    @SuppressWarnings("ReferenceEquality") // A table keeps one codec while its schema lasts.
    CellWriter beginChange(ChangeCodec changeCodec) {
      if (changeCodec != codec) {
        codec = changeCodec;
        spill();
      }
      changeStart = cutter.cells().size();
      return cutter.cells();
    }

    int endChange() {
      int size = cutter.cells().size() - changeStart;
      cutter.endChange();
      changes++;
      return size;
    }

    void spill() {
      if (cutter.changes() > 0) {
        sendPart(cutter.take());
      }
      cutter = new CellCutter(table, codec.schema(), maxRows, this::sendPart);
    }

    private void sendPart(Payload payload) {
      if (parts == 0) {
        sendFinished();
        unit = output.run().nextUnit();
      }
      send(lifecycle.prev(), new UnitPart(unit, parts++, false), payload, List.of());
    }

    void commit(LogPosition position, long at) {
      Message.Transaction transaction = new Message.Transaction(position, changes, at);
      if (parts > 0) {
        send(
            lifecycle.prev(), new UnitPart(unit, parts, true), cutter.take(), List.of(transaction));
        return;
      }
      if (finished != null && !fitsInto(finished)) {
        sendFinished();
      }
      if (finished == null) {
        finished = new Finished(codec.schema(), lifecycle.prev());
      }
      finished.changes += cutter.changes();
      finished.transactions.add(transaction);
      cutter.moveTo(finished.bytes);
    }

    private boolean fitsInto(Finished page) {
      return page.transactions.size() < MAX_TRANSACTIONS
          && page.changes + cutter.changes() <= maxRows
          && page.bytes.size() + cutter.cells().size() <= SHARED_PAGE_BYTES
          && page.schema.equals(codec.schema());
    }
  }
}
