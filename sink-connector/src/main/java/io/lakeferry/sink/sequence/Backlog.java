package io.lakeferry.sink.sequence;

import java.util.ArrayList;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.model.Change;
import io.lakeferry.common.row.ChangeCodec;
import java.util.List;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.common.page.Message;
import org.jspecify.annotations.Nullable;
import io.lakeferry.sink.work.PageLog;
import io.lakeferry.common.page.PayloadJoiner;
import io.lakeferry.common.row.RowBlock;
import io.lakeferry.sink.work.Spool;
import io.lakeferry.common.model.TableSchema;
import static java.util.Objects.requireNonNull;

/** Whole transactions, in order, that follow a position and wait to be written. */
public final class Backlog implements AutoCloseable {
  private final Spool spool;
  private final long start;
  private final List<Segment> segments = new ArrayList<>();
  private @Nullable PageLog tail;
  private long rawBytes;

  /** Either one long transaction that ends at {@code end}, or pages that each stand alone. */
  private record Segment(PageLog pages, long end) {}

  /** Takes a backlog's content in order. */
  public interface Reader {
    void evolve(TableSchema schema);

    /** {@code bytes} is the change's encoded size. */
    void change(ChangeCodec codec, Change change, int bytes);
  }

  Backlog(Spool spool, long start) {
    this.spool = spool;
    this.start = start;
  }

  /** Adds a page of whole transactions, or one that evolves the schema. */
  void addPage(byte[] page, long pageRawBytes) {
    if (tail == null) {
      tail = spool.newLog();
      segments.add(new Segment(tail, Long.MAX_VALUE));
    }
    tail.append(page);
    rawBytes += pageRawBytes;
  }

  void addLongTransaction(Unit unit, long position) {
    segments.add(new Segment(unit.pages().share(), position));
    tail = null;
    rawBytes += unit.rawBytes();
  }

  boolean isEmpty() {
    return segments.isEmpty();
  }

  long rawBytes() {
    return rawBytes;
  }

  /** Hands over each transaction after the cut once, although pages may overlap. */
  public void replay(long cut, Reader reader) {
    Replay replay = new Replay(Math.max(start, cut), reader);
    for (Segment segment : segments) {
      if (segment.end > replay.last) {
        segment.pages.forEach(page -> replay.read(page.message()));
      }
    }
  }

  @Override
  public void close() {
    segments.forEach(segment -> segment.pages.close());
    segments.clear();
  }

  private static final class Replay {
    private final Reader reader;
    private final PayloadJoiner joiner = new PayloadJoiner();
    private @Nullable ChangeCodec codec;
    private long last;

    Replay(long last, Reader reader) {
      this.last = last;
      this.reader = reader;
    }

    void read(Message message) {
      if (message instanceof Message.Checkpoint checkpoint) {
        reader.evolve(requireNonNull(checkpoint.schema()));
      } else if (message instanceof Message.Changes changes) {
        joiner.add(changes.payload()).ifPresent(block -> read(block, changes));
        changes.transactions().forEach(transaction -> last = Math.max(last, transaction.position()));
      }
    }

    private void read(RowBlock block, Message.Changes changes) {
      if (codec == null || !codec.schema().equals(block.schema())) {
        codec = new ChangeCodec(block.schema());
      }
      long repeated =
          changes.part().whole()
              ? changes.transactions().stream().filter(t -> t.position() <= last).mapToLong(Message.Transaction::changes).sum()
              : 0;
      CellReader in = block.reader();
      for (int i = 0; i < block.count(); i++) {
        int from = in.position();
        Change change = codec.read(in);
        if (i >= repeated) {
          reader.change(codec, change, in.position() - from);
        }
      }
      if (in.remaining() > 0) {
        throw new MalformedDataException("it has bytes after its last change");
      }
    }
  }
}
