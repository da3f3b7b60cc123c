package io.lakeferry.common.page;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.MalformedDataException;
import java.util.Arrays;

/**
 * Compressed rows or changes.
 *
 * @param count how many end in this payload. A row that is too large for one is cut into payloads
 *     of its own, all but the last with a count of zero.
 * @param size the bytes before compression
 */
@SuppressWarnings("ArrayRecordComponent") // A buffer that is passed on, never compared.
public record Payload(TableSchema schema, int count, int size, byte[] compressed) {
  /** With the widest header, and after base64, a page of this size stays under Kafka's 1 MiB. */
  public static final int MAX_BYTES = 600_000;

  /** The largest encoded row or change. */
  public static final int MAX_ROW_BYTES = 300 << 20;

  private static final int COMPRESSION_LEVEL = 1;

  public Payload {
    if (size < 0 || size > MAX_BYTES || count < 0 || count > size) {
      throw new MalformedDataException(
          "it claims %d rows in %d bytes, and a page holds at most %d bytes"
              .formatted(count, size, MAX_BYTES));
    }
  }

  public static Payload of(TableSchema schema, int count, byte[] bytes, int offset, int length) {
    byte[] out = new byte[(int) Zstd.compressBound(length)];
    long size =
        Zstd.compressByteArray(out, 0, out.length, bytes, offset, length, COMPRESSION_LEVEL);
    return new Payload(schema, count, length, Arrays.copyOf(out, (int) size));
  }

  public byte[] expand() {
    byte[] bytes = new byte[size];
    try {
      if (Zstd.decompressByteArray(bytes, 0, size, compressed, 0, compressed.length) != size) {
        throw new MalformedDataException("its rows are shorter than it claims");
      }
    } catch (ZstdException e) {
      throw new MalformedDataException("its rows cannot be decompressed: " + e.getMessage(), e);
    }
    return bytes;
  }
}
