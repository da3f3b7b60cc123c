package io.lakeferry.common.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdException;
import io.lakeferry.common.row.MalformedDataException;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;

/** These methods compress and expand bytes whose size is known, as one zstd frame or several. */
public final class Zstandard {
  private Zstandard() {}

  public static byte[] compress(byte[] bytes, int offset, int length) {
    byte[] frame = new byte[(int) Zstd.compressBound(length)];
    try (ZstdCompressCtx zstd = new ZstdCompressCtx().setLevel(PageCompressor.FAST_LEVEL)) {
      return Arrays.copyOf(
          frame, zstd.compressByteArray(frame, 0, frame.length, bytes, offset, length));
    }
  }

  static byte[] expand(List<byte[]> pieces, int size) {
    if (pieces.size() == 1) {
      return expand(pieces.get(0), size);
    }
    ByteArrayOutputStream frames = new ByteArrayOutputStream();
    pieces.forEach(frames::writeBytes);
    return expand(frames.toByteArray(), size);
  }

  /** Throws a {@link MalformedDataException} unless the frames hold exactly so many bytes. */
  public static byte[] expand(byte[] frames, int size) {
    byte[] bytes = new byte[size];
    try {
      if (Zstd.decompressByteArray(bytes, 0, size, frames, 0, frames.length) != size) {
        throw new MalformedDataException("its rows are shorter than it claims");
      }
    } catch (ZstdException e) {
      throw new MalformedDataException("its rows cannot be decompressed: " + e.getMessage(), e);
    }
    return bytes;
  }
}
