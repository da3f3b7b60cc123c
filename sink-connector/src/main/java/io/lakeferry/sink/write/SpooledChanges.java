package io.lakeferry.sink.write;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.ChangeCodec;
import io.lakeferry.sink.sequence.TransactionBacklog;
import io.lakeferry.sink.work.PageLog;
import io.lakeferry.sink.work.Spool;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/**
 * The changes from a topic of records that are to make one commit. They wait in the spool in the
 * schema that each arrived in, and are read back in the table's newest.
 */
public final class SpooledChanges implements AutoCloseable {
  private static final int BLOCK_BYTES = 64 << 10;

  private final PageLog blocks;
  private final List<ChangeCodec> codecs = new ArrayList<>();
  private final Deque<Future<?>> deadLetters = new ArrayDeque<>();
  private final CellWriter block = new CellWriter();
  private final long countBefore;
  private final boolean createsTable;
  private final boolean acceptsNulls;
  private CompletableFuture<?> precondition = CompletableFuture.completedFuture(true);
  private long count;
  private @Nullable Long oldestChange;

  /** {@code countBefore} is the number of changes that the table has had, which numbers these. */
  public SpooledChanges(
      Spool spool, long countBefore, @Nullable TableSchema schema, boolean acceptsNulls) {
    this.blocks = spool.newLog();
    this.countBefore = countBefore;
    this.createsTable = schema == null;
    this.acceptsNulls = acceptsNulls;
    if (schema != null) {
      codecs.add(new ChangeCodec(schema));
    }
  }

  @SuppressWarnings("ReferenceEquality") // A table keeps one instance while its schema lasts.
  public void add(TableSchema schema, Change change, long changedAtMs) {
    if (codecs.isEmpty() || schema() != schema) {
      codecs.add(new ChangeCodec(schema));
    }
    block.writeInt(codecs.size() - 1);
    block.writeLong(changedAtMs);
    codecs.get(codecs.size() - 1).write(change, block);
    count++;
    oldestChange = oldestChange == null ? changedAtMs : Math.min(oldestChange, changedAtMs);
    if (block.size() >= BLOCK_BYTES) {
      flush();
    }
  }

  /** The commit moves past a bad record, so it has to wait until Kafka has that elsewhere. */
  public void await(Future<?> deadLetter) {
    while (!deadLetters.isEmpty() && deadLetters.element().isDone()) {
      join(deadLetters.remove());
    }
    deadLetters.add(deadLetter);
  }

  /** The commit also waits for this, and is refused if that fails. */
  public void requireFirst(CompletableFuture<?> check) {
    precondition = check;
  }

  private static void join(Future<?> deadLetter) {
    try {
      deadLetter.get();
    } catch (ExecutionException e) {
      throw new ConnectException("Cannot write to the dead-letter queue", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ConnectException("Interrupted while writing to the dead-letter queue", e);
    }
  }

  public void flush() {
    if (block.size() > 0) {
      blocks.append(block.toByteArray());
      block.clear();
    }
  }

  /** Bad records alone are worth a commit only to a table that exists. */
  public boolean isEmpty() {
    return count == 0 && (createsTable || deadLetters.isEmpty());
  }

  public long bytes() {
    return blocks.bytes() + block.size();
  }

  public @Nullable Long oldestChange() {
    return oldestChange;
  }

  public long countAfter() {
    return countBefore + count;
  }

  public TableSchema schema() {
    return codecs.get(codecs.size() - 1).schema();
  }

  /** Whether they make the table, rather than build on it. */
  public boolean createsTable() {
    return createsTable;
  }

  /** Whether NULL may stand for a value that an update left out and the table does not have. */
  boolean acceptsNulls() {
    return acceptsNulls;
  }

  void replay(TransactionBacklog.Reader reader) {
    deadLetters.forEach(SpooledChanges::join);
    try {
      precondition.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof TableException refusal ? refusal : e;
    }
    ChangeCodec newest = new ChangeCodec(schema());
    AtomicLong number = new AtomicLong(countBefore);
    blocks.forEachStored(
        bytes -> {
          for (CellReader in = new CellReader(bytes); in.remaining() > 0; ) {
            int start = in.position();
            int codec = in.readInt();
            reader.within(LogPosition.of(number.incrementAndGet()), in.readLong() * 1000);
            Change change = codecs.get(codec).read(in);
            reader.change(
                newest,
                codec == codecs.size() - 1 ? change : widened(change),
                in.position() - start);
          }
        });
  }

  private Change widened(Change change) {
    int[] all = IntStream.range(0, schema().columns().size()).toArray();
    if (change instanceof Change.Insert insert) {
      return new Change.Insert(widened(insert.row(), all));
    }
    if (change instanceof Change.Update update) {
      @Nullable Object[] oldKey = update.oldKey();
      return new Change.Update(
          oldKey == null ? null : widened(oldKey, schema().identity()),
          widened(update.row(), all),
          null);
    }
    return change instanceof Change.Delete delete
        ? new Change.Delete(widened(delete.key(), schema().identity()))
        : change;
  }

  private @Nullable Object[] widened(@Nullable Object[] cells, int[] columns) {
    @Nullable Object[] wider = new Object[columns.length];
    for (int i = 0; i < cells.length; i++) {
      wider[i] = widen(schema().columns().get(columns[i]).type(), cells[i]);
    }
    return wider;
  }

  /** The same value in the class of a type that holds it. */
  public static @Nullable Object widen(LakeType type, @Nullable Object value) {
    if (value instanceof Number number && type.equals(LakeType.LONG)) {
      return number.longValue();
    }
    if (value instanceof Number number && type.equals(LakeType.DOUBLE)) {
      return number.doubleValue();
    }
    return type.kind() == LakeType.Kind.LIST && value instanceof List<?> list
        ? list.stream().map(element -> widen(type.elementType(), element)).toList()
        : value;
  }

  @Override
  public void close() {
    blocks.close();
  }
}
