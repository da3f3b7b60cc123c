package io.lakeferry.sink.sequence;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.sink.lake.Bookmark;
import io.lakeferry.sink.lake.Cursor;
import io.lakeferry.sink.work.PageLog;
import io.lakeferry.sink.work.Spool;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** A load that has begun and is not yet visible. */
final class OpenLoad implements AutoCloseable {
  private final String origin;
  private final Bookmark begin;
  private final TableSchema schema;
  private final Copy copy;
  private final OpenUnits attempts;
  private final Set<Integer> chunks = new HashSet<>();
  private long cut;
  private boolean ended;
  private long newestRun;
  private boolean dormant;

  OpenLoad(Spool spool, Arrival arrival, Message.LoadBegin message) {
    this.origin = arrival.page().origin();
    this.begin = arrival.bookmark();
    this.newestRun = arrival.page().run();
    this.schema = message.schema();
    this.copy = new Copy(spool, new Cursor(message.lineage(), message.position(), message.prev()));
    this.attempts = new OpenUnits(spool);
  }

  /** The pages of a chunk, if this one completes its first whole attempt. */
  Optional<PageLog> add(Arrival arrival, Message.ChunkRows rows) {
    if (chunks.contains(rows.chunk())) {
      return Optional.empty();
    }
    if (!rows.payload().schema().equals(schema)
        || rows.chunk() < 0
        || rows.chunk() >= rows.chunks()) {
      throw new MalformedDataException("it does not fit the load that it names");
    }
    Optional<Unit> whole = attempts.add(arrival, rows);
    if (whole.isPresent()) {
      if (whole.get().rows() != rows.totalRows()) {
        whole.get().pages().close();
        throw new MalformedDataException("its chunk has another number of rows than it claims");
      }
      chunks.add(rows.chunk());
      cut = rows.cut();
      attempts.discardIf(other -> OpenUnits.chunkOf(other.first()) == rows.chunk());
    }
    return whole.map(Unit::pages);
  }

  /** Returns whether every chunk and transaction is there. */
  boolean end(Message.LoadEnd end) {
    if (!ended && chunks.size() == end.chunks() && copy.reach(end)) {
      copy.backlog().completeLoad(cut, end.position());
      ended = true;
    }
    return ended;
  }

  /** Hears whether a run is at work on this load, and returns whether that makes it dormant. */
  boolean heard(long run, boolean atWork) {
    boolean before = dormant;
    if (run >= newestRun) {
      newestRun = run;
      dormant = !atWork && !ended;
    }
    return dormant && !before;
  }

  /** Whether it seems given up. It is kept all the same, as a zombie's offset can revive it. */
  boolean dormant() {
    return dormant;
  }

  boolean ended() {
    return ended;
  }

  String origin() {
    return origin;
  }

  Bookmark begin() {
    return begin;
  }

  TableSchema schema() {
    return schema;
  }

  Copy copy() {
    return copy;
  }

  @Override
  public void close() {
    attempts.close();
    copy.close();
  }
}
