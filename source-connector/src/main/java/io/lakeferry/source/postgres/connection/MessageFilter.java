package io.lakeferry.source.postgres.connection;

import io.lakeferry.source.database.RowSizeLimit;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.BooleanSupplier;

/**
 * Keeps the messages that are too long for the heap from the driver, which would allocate whatever
 * a length says. A query fails at such a message. In a log it is cut to a stub, so that the other
 * tables go on: a change becomes {@code !}, its relation's OID and its length.
 *
 * <p>A read may time out at any byte, and the next one goes on from there.
 */
final class MessageFilter extends InputStream {
  private static final int BUFFER_BYTES = 64 << 10;

  /** The type, and a length that counts itself. */
  private static final int HEADER_BYTES = 5;

  /** Where pgoutput's message begins, after the header of the log's data. */
  private static final int KIND_AT = HEADER_BYTES + 25;

  private static final int STUB_BYTES = KIND_AT + 1 + 2 * Integer.BYTES;

  /** A query's row that was not read. */
  static final class OversizedMessageException extends IOException {
    private static final long serialVersionUID = 1L;

    final int length;

    OversizedMessageException(int length) {
      super("A row of " + length + " bytes is too large for this worker's heap.");
      this.length = length;
    }
  }

  private final InputStream in;
  private final int limit;
  private final BooleanSupplier isLog;
  private final byte[] bytes = new byte[BUFFER_BYTES];
  private final ByteBuffer buffer = ByteBuffer.wrap(bytes);
  private int start;
  private int end;

  /** The next so many bytes go to the driver, and the so many after them are dropped. */
  private long forwarding;

  private long dropping;

  /** The stream must be between two messages. */
  MessageFilter(InputStream in, int limit, BooleanSupplier isLog) {
    this.in = in;
    this.limit = limit;
    this.isLog = isLog;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (forwarding == 0) {
      drop();
      admit();
    }
    int count = (int) Math.min(length, forwarding);
    // Reading just the rest of a small message would cost a system call for each one that is split.
    if (start == end && count > 0 && forwarding < BUFFER_BYTES) {
      fill(1);
    }
    if (start < end) {
      count = Math.min(count, end - start);
      System.arraycopy(bytes, start, target, offset, count);
      start += count;
    } else {
      count = in.read(target, offset, count);
    }
    forwarding -= Math.max(0, count);
    return count;
  }

  private void drop() throws IOException {
    while (dropping > 0) {
      fill(1);
      int count = (int) Math.min(dropping, end - start);
      start += count;
      dropping -= count;
    }
  }

  private void admit() throws IOException {
    fill(HEADER_BYTES);
    int length = buffer.getInt(start + 1);
    boolean log = isLog.getAsBoolean();
    if (length > limit && log && bytes[start] == 'd') {
      cutToStub(length);
      return;
    }
    if (length > limit || length < Integer.BYTES) {
      throw length > limit
          ? new OversizedMessageException(length)
          : new IOException("Malformed message.");
    }
    if (!log) {
      RowSizeLimit.awaitTurn(length);
    }
    forwarding = 1L + length;
    if (!log && bytes[start] == 'd') {
      joinRows();
      return;
    }
    // Small messages that have arrived whole pass together, since there may be millions of them.
    while (start + forwarding + HEADER_BYTES <= end) {
      int next = buffer.getInt(start + (int) forwarding + 1);
      if (next < Integer.BYTES || start + forwarding + 1 + next > end) {
        return;
      }
      forwarding += 1 + next;
    }
  }

  /**
   * Makes one message of the rows of a COPY that have arrived whole, as the driver takes a lock and
   * an array for each message. Each row but the first keeps its header, by which the reader tells
   * them apart.
   */
  private void joinRows() {
    int firstEnd = start + (int) forwarding;
    // The COPY's header, which begins with a P, need not have a row behind it.
    if (firstEnd >= end || bytes[start + HEADER_BYTES] == 'P') {
      return;
    }
    int at = firstEnd;
    while (at + HEADER_BYTES <= end && bytes[at] == 'd') {
      int length = buffer.getInt(at + 1);
      if (length < Integer.BYTES || length > end - at - 1) {
        break;
      }
      at += 1 + length;
    }
    if (at > firstEnd) {
      forwarding = (long) at - start;
      buffer.putInt(start + 1, at - start - 1);
    }
  }

  /** The only other long message is one that an application logged, whose content is not read. */
  private void cutToStub(int length) throws IOException {
    fill(STUB_BYTES);
    buffer.putInt(start + 1, STUB_BYTES - 1);
    if (bytes[start + KIND_AT] != 'M') {
      bytes[start + KIND_AT] = '!';
      buffer.putInt(start + STUB_BYTES - Integer.BYTES, length);
    }
    forwarding = STUB_BYTES;
    dropping = 1L + length - STUB_BYTES;
  }

  private void fill(int wanted) throws IOException {
    if (end - start >= wanted) {
      return;
    }
    System.arraycopy(bytes, start, bytes, 0, end - start);
    end -= start;
    start = 0;
    while (end < wanted) {
      int count = in.read(bytes, end, bytes.length - end);
      if (count < 0) {
        throw new EOFException("The server closed the connection.");
      }
      end += count;
    }
  }

  @Override
  public int available() throws IOException {
    if (forwarding == 0 && dropping > 0) {
      return 0;
    }
    return start < end ? end - start : in.available();
  }
}
