package io.lakeferry.source.postgres.types;

import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.source.database.ValueNotes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** These codecs read the types whose lake value is the text of their output function. */
enum TextCodec implements TypeCodec {
  /** The binary form is that text. */
  PLAIN,

  /** The server makes the text. */
  OUTPUT {
    @Override
    public boolean copiesBinary() {
      return false;
    }
  },

  /** The binary form is a version byte and the text. */
  JSONB {
    @Override
    public void copy(byte[] buffer, int offset, int length, ColumnVector out, ValueNotes notes) {
      super.copy(buffer, offset + 1, length - 1, out, notes);
    }
  },

  UUID {
    @Override
    public void copy(byte[] buffer, int offset, int length, ColumnVector out, ValueNotes notes) {
      // The digits are filled in where they end up, which saves a scratch array.
      super.copy(BLANK_UUID, 0, BLANK_UUID.length, out, notes);
      byte[] target = out.bytes();
      int at = out.start(out.size() - 1);
      for (int i = 0; i < UUID_PLACES.length; i++) {
        WORD.set(
            target,
            at + UUID_PLACES[i],
            hexDigits(BigEndian.int16(buffer, offset + i * Short.BYTES)));
      }
    }
  };

  /** Where the digits of each two bytes go in a UUID's text. */
  private static final int[] UUID_PLACES = {0, 4, 9, 14, 19, 24, 28, 32};

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private static final byte[] BLANK_UUID =
      "00000000-0000-0000-0000-000000000000".getBytes(StandardCharsets.US_ASCII);

  @Override
  public LakeType lakeType() {
    return LakeType.STRING;
  }

  @Override
  public void copy(byte[] buffer, int offset, int length, ColumnVector out, ValueNotes notes) {
    out.appendBytes(buffer, offset, length);
  }

  @Override
  public Object parse(String text, ValueNotes notes) {
    return text;
  }

  /** The four digits of two bytes, as the bytes of one number. */
  private static int hexDigits(short bits) {
    int digits = (bits & 0xf000) << 12 | (bits & 0xf00) << 8 | (bits & 0xf0) << 4 | (bits & 0xf);
    // Adding 6 carries out of just those digits that need a letter.
    int letters = (digits + 0x06060606) >> 4 & 0x01010101;
    return digits + 0x30303030 + letters * ('a' - '0' - 10);
  }
}
