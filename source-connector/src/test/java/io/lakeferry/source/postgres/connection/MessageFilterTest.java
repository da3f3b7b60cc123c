package io.lakeferry.source.postgres.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class MessageFilterTest {
  private static final int LIMIT = 20_000;
  private static final int OID = 16_384;

  private static ByteBuffer change(char kind, int length) {
    ByteBuffer message = ByteBuffer.allocate(1 + length).put((byte) 'd').putInt(length);
    return message.put((byte) 'w').position(30).put((byte) kind).putInt(OID);
  }

  @Test
  void aLogKeepsAllButTheLongMessagesHoweverItsBytesArrive() throws IOException {
    Random random = new Random(1);
    ByteArrayOutputStream sent = new ByteArrayOutputStream();
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    for (int i = 0; i < 2000; i++) {
      int length =
          random.nextInt(10) == 0 ? LIMIT - 2 + random.nextInt(5) : 38 + random.nextInt(99);
      char kind = "IUDM".charAt(random.nextInt(4));
      sent.write(change(kind, length).array());
      if (length <= LIMIT) {
        expected.write(change(kind, length).array());
      } else {
        expected.write((kind == 'M' ? change('M', 38) : change('!', 38).putInt(length)).array());
      }
    }

    InputStream filter = new MessageFilter(halting(sent.toByteArray(), random), LIMIT, () -> true);

    assertThat(drain(filter, random)).isEqualTo(expected.toByteArray());
  }

  @Test
  void aQueryFailsAtTheHeaderOfALongMessage() {
    byte[] header = ByteBuffer.allocate(5).put((byte) 'd').putInt(LIMIT + 1).array();

    assertThatThrownBy(
            new MessageFilter(new ByteArrayInputStream(header), LIMIT, () -> false)::read)
        .isInstanceOf(MessageFilter.OversizedMessageException.class);
  }

  @Test
  void theRowsOfACopyAreJoinedButNotOntoItsHeader() throws IOException {
    ByteBuffer sent = ByteBuffer.allocate(21);
    for (char first : "P\0\0".toCharArray()) {
      sent.put((byte) 'd').putInt(6).put((byte) first).put((byte) 1);
    }
    InputStream filter =
        new MessageFilter(new ByteArrayInputStream(sent.array()), LIMIT, () -> false);

    assertThat(drain(filter, new Random(1))).isEqualTo(sent.putInt(8, 13).array());
  }

  /** Gives a few bytes or many at a time, and often times out. */
  private static InputStream halting(byte[] bytes, Random random) {
    return new FilterInputStream(new ByteArrayInputStream(bytes)) {
      @Override
      public int read(byte[] target, int offset, int length) throws IOException {
        if (random.nextInt(3) == 0) {
          throw new SocketTimeoutException();
        }
        return in.read(target, offset, Math.min(length, 1 << random.nextInt(14)));
      }
    };
  }

  private static byte[] drain(InputStream in, Random random) throws IOException {
    ByteArrayOutputStream read = new ByteArrayOutputStream();
    byte[] bytes = new byte[1 << 14];
    while (true) {
      try {
        read.write(bytes, 0, in.read(bytes, 0, 1 << random.nextInt(15)));
      } catch (SocketTimeoutException again) {
        // The driver polls a log in the same way.
      } catch (EOFException end) {
        return read.toByteArray();
      }
    }
  }
}
