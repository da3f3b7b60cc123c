package io.lakeferry.common.page;

import io.lakeferry.common.model.TableId;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** A page's bytes: a magic number, the version, the page in Avro's encoding, and a CRC-32C. */
public final class PageCodec {
  public static final int VERSION = 2;

  static final byte[] MAGIC = {'L', 'F', 'P'};
  private static final int MAX_PAGE_BYTES = 1 << 20;

  private PageCodec() {}

  public static byte[] encode(Page page) {
    CellWriter out = new CellWriter();
    out.writeRaw(MAGIC, 0, MAGIC.length);
    out.writeInt(VERSION);
    out.writeString(page.origin());
    out.writeString(page.table().schema());
    out.writeString(page.table().table());
    out.writeLong(page.run());
    new MessageWriter(out).write(page.message());
    return ByteBuffer.allocate(out.size() + Integer.BYTES)
        .put(out.buffer(), 0, out.size())
        .putInt(crc(out.buffer(), out.size()))
        .array();
  }

  /**
   * Reads a page's header and checks all of its bytes; the rows stay compressed.
   *
   * @throws MalformedDataException if it is damaged, or of a newer version
   */
  public static Page decode(byte[] bytes) {
    int end = bytes.length - Integer.BYTES;
    if (end <= MAGIC.length || !Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
      throw new MalformedDataException("it does not begin as a page does");
    }
    if (bytes.length > MAX_PAGE_BYTES) {
      throw new MalformedDataException("it is larger than any page");
    }
    if (crc(bytes, end) != checksum(bytes)) {
      throw new MalformedDataException("its checksum does not match");
    }
    CellReader in = new CellReader(bytes, MAGIC.length, end);
    int version = in.readInt();
    if (version < 1 || version > VERSION) {
      throw new MalformedDataException(
          "it has format version %d and this sink reads up to %d, so upgrade the sink plugin"
              .formatted(version, VERSION));
    }
    return new Page(
        in.readString(),
        new TableId(in.readString(), in.readString()),
        in.readLong(),
        new MessageReader(in, version).read());
  }

  /** The checksum that an encoded page ends with, which also tells it from other pages. */
  public static int checksum(byte[] page) {
    return ByteBuffer.wrap(page).getInt(page.length - Integer.BYTES);
  }

  private static int crc(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
