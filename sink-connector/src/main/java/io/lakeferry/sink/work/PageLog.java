package io.lakeferry.sink.work;

import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Page;
import io.lakeferry.common.page.PageCodec;
import io.lakeferry.common.page.Payload;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of encoded pages in the {@link Spool}. One thread appends, and after that any may
 * read. It holds no file open, so a task can have thousands.
 */
public final class PageLog implements AutoCloseable {
  /** Leaves the spool's memory to the many small logs. */
  private static final long MAX_MEMORY_BYTES = 2 << 20;

  private final Spool spool;
  private final WorkDir dir;
  private final List<byte[]> head = new ArrayList<>();
  private final AtomicInteger owners = new AtomicInteger(1);
  private long headBytes;
  private @Nullable Path tail;
  private long tailBytes;
  private int tailPages;
  private long stagedBytes;

  /** Why the file lacks pages, if someone has deleted it. */
  private @Nullable IOException lost;

  PageLog(Spool spool, WorkDir dir) {
    this.spool = spool;
    this.dir = dir;
  }

  public void append(byte[] page) {
    if (tail == null
        && headBytes + page.length <= MAX_MEMORY_BYTES
        && spool.takeMemory(page.length)) {
      head.add(page);
      headBytes += page.length;
      return;
    }
    OpenOption mode = tail == null ? StandardOpenOption.CREATE_NEW : StandardOpenOption.APPEND;
    if (tail == null) {
      tail = dir.newFile("spool");
    }
    dir.reserve(Integer.BYTES + page.length);
    tailBytes += Integer.BYTES + page.length;
    try (OutputStream out = Files.newOutputStream(tail, mode)) {
      out.write(ByteBuffer.allocate(Integer.BYTES).putInt(page.length).array());
      out.write(page);
      tailPages++;
    } catch (NoSuchFileException e) {
      // An exception here would fail the task. One from the reader has the pages fetched again.
      lost = e;
    } catch (IOException e) {
      throw dir.writeFailed(e);
    }
  }

  /** Counts what a page refers to, which is as much work to write as what it holds. */
  public void addStagedBytes(long bytes) {
    stagedBytes += bytes;
  }

  /** A page that refers to staged rows comes as the pages that would have held them. */
  public void forEach(Consumer<Page> reader) {
    try (LargeRowGuard admission = new LargeRowGuard(reader)) {
      forEachStored(page -> spool.staged().expand(PageCodec.decode(page), admission));
    }
  }

  /** Hands over the bytes as they were appended. */
  public void forEachStored(Consumer<byte[]> reader) {
    if (lost != null) {
      throw dir.readFailed(lost);
    }
    head.forEach(reader);
    if (tail == null) {
      return;
    }
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(tail)))) {
      for (int i = 0; i < tailPages; i++) {
        int length = in.readInt();
        MemoryAllowance.current().expectRow(length);
        try (MemoryAllowance.LargeRows room = MemoryAllowance.current().largeRows()) {
          // Only a block of other records can be larger than a page.
          room.admit(length);
          byte[] page = new byte[length];
          in.readFully(page);
          reader.accept(page);
        }
      }
    } catch (IOException e) {
      throw dir.readFailed(e);
    }
  }

  public long bytes() {
    return headBytes + tailBytes + stagedBytes;
  }

  /** Adds an owner. The pages go when every owner has closed it. */
  public PageLog share() {
    owners.incrementAndGet();
    return this;
  }

  @Override
  public void close() {
    if (owners.decrementAndGet() == 0) {
      spool.returnMemory(headBytes);
      head.clear();
      if (tail != null) {
        dir.delete(tail, tailBytes);
      }
    }
  }

  /**
   * Passes pages on to a reader that joins the pieces of large rows, and makes room for each such
   * row before its last piece lets the reader expand it.
   */
  private static final class LargeRowGuard implements Consumer<Page>, AutoCloseable {
    private final Consumer<Page> reader;
    private final MemoryAllowance allowance = MemoryAllowance.current();
    private final MemoryAllowance.LargeRows room = allowance.largeRows();
    private long rowBytes;
    private long compressedBytes;

    LargeRowGuard(Consumer<Page> reader) {
      this.reader = reader;
    }

    @Override
    public void accept(Page page) {
      if (!(page.message() instanceof Message.WithRows rows)) {
        reader.accept(page);
        return;
      }
      Payload payload = rows.payload();
      if (payload.layout() == Payload.Layout.ROW_GROUP) {
        acceptPiece(page, payload);
        return;
      }
      rowBytes += payload.size();
      compressedBytes += payload.compressed().length;
      allowance.expectRow(rowBytes);
      if (payload.count() > 0) {
        try (room) {
          room.admit(rowBytes);
          rowBytes = 0;
          compressedBytes = 0;
          reader.accept(page);
        }
      } else if (rowBytes <= allowance.maxRowBytes()) {
        // The pieces of a row beyond the limit are only counted, so that its refusal gives its
        // size.
        room.makeRoom(compressedBytes);
        reader.accept(page);
      }
    }

    /** The reader holds a row group from its first piece until it has written the whole. */
    private void acceptPiece(Page page, Payload payload) {
      room.hold(2L * (payload.size() + payload.layoutBytes()));
      reader.accept(page);
      if (payload.layoutBytes() == 0) {
        room.close();
      }
    }

    @Override
    public void close() {
      room.close();
    }
  }
}
