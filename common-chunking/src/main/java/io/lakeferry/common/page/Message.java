package io.lakeferry.common.page;

import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableSchema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a page says. A {@code prev} is the position of the table's last transaction before it. */
public sealed interface Message {
  /** A message that the follower of the log sends, in log order. */
  sealed interface FromLog extends Message {
    Lineage lineage();
  }

  /** A message that carries rows, as one part of a unit. */
  sealed interface WithRows extends Message {
    UnitPart part();

    Payload payload();

    /** The rows or changes that end in it. */
    default long count() {
      return payload().count();
    }
  }

  /** Load {@code lineage.load()} takes every change after {@code position}. */
  record LoadBegin(
      Lineage lineage, LogPosition position, LogPosition prev, TableSchema schema, LoadInfo purpose)
      implements FromLog {}

  /**
   * Part of one attempt at a chunk. Only the last part has {@code totalRows} and {@code
   * snapshotAt}.
   *
   * @param chunks how many chunks the load has
   * @param snapshotAt for a keyless table, the log position of which the rows are an exact snapshot
   * @param staged where its rows are, if the payload has only their schema
   */
  record ChunkRows(
      long load,
      int chunk,
      int chunks,
      UnitPart part,
      Payload payload,
      long totalRows,
      LogPosition snapshotAt,
      @Nullable StagedReference staged)
      implements WithRows {
    public ChunkRows(
        long load,
        int chunk,
        int chunks,
        UnitPart part,
        Payload payload,
        long totalRows,
        LogPosition snapshotAt) {
      this(load, chunk, chunks, part, payload, totalRows, snapshotAt, null);
    }

    @Override
    public long count() {
      return staged == null ? payload.count() : staged.rows();
    }

    /** The size of its rows after compression, wherever they are. */
    public int storedBytes() {
      return staged == null ? payload.compressed().length : staged.bytes();
    }

    /** The same, with its rows in the bucket. */
    public ChunkRows with(StagedReference reference) {
      Payload none = new Payload(payload.schema(), Payload.Layout.CELLS, 0, 0, 0, new byte[0]);
      return new ChunkRows(load, chunk, chunks, part, none, totalRows, snapshotAt, reference);
    }

    /** The same, with these rows at hand. */
    public ChunkRows with(Payload rows) {
      return new ChunkRows(load, chunk, chunks, part, rows, totalRows, snapshotAt);
    }
  }

  /** Every chunk was read before {@code position}. */
  record LoadEnd(Lineage lineage, LogPosition position, LogPosition prev, int chunks)
      implements FromLog {}

  /**
   * Changes. A unit of one page holds whole transactions, and a longer unit holds exactly one. The
   * last part lists them.
   */
  record Changes(
      Lineage lineage,
      LogPosition prev,
      UnitPart part,
      Payload payload,
      List<Transaction> transactions)
      implements FromLog, WithRows {}

  /**
   * A transaction's commit position, and how many of its unit's changes it made.
   *
   * @param committedAt in microseconds since 1970, by the database's clock
   */
  record Transaction(LogPosition position, long changes, long committedAt) {}

  /**
   * Nothing changed after {@code prev} up to {@code position}, and the latest load has ended. It
   * lets a sink notice that an idle table's last pages are lost.
   *
   * @param schema present if the table's schema has evolved
   * @param dropped columns that were dropped, not renamed, and that no later row of this load has.
   *     A schema cannot tell that: it also lacks what was dropped long ago, or is yet to be added.
   */
  record Checkpoint(
      Lineage lineage,
      LogPosition position,
      LogPosition prev,
      @Nullable TableSchema schema,
      List<String> dropped)
      implements FromLog {
    public Checkpoint(
        Lineage lineage, LogPosition position, LogPosition prev, @Nullable TableSchema schema) {
      this(lineage, position, prev, schema, List.of());
    }
  }

  /** The source sends nothing more for this table until a load with a higher id than this. */
  record SetAside(long id, String reason) implements Message {}

  /** The table was dropped, or is no longer selected. Loads with a lower id will never end. */
  record Retired(long id) implements Message {}
}
