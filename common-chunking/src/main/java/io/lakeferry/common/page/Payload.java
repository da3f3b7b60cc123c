package io.lakeferry.common.page;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.Zstandard;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;

/**
 * A payload holds the compressed rows or changes of one page.
 *
 * @param count how many end in this payload. A row that is too large for one is cut into payloads
 *     of its own, all but the last with a count of zero. The pieces of a row group share its rows
 *     evenly.
 * @param size their bytes as cells before compression, or the bytes of a piece of a row group
 * @param layoutBytes the size of the strips before compression, or that of a row group's later
 *     pieces
 */
@SuppressWarnings("ArrayRecordComponent") // A buffer that is passed on, never compared.
public record Payload(
    TableSchema schema, Layout layout, int count, int size, int layoutBytes, byte[] compressed) {
  /** With the widest header, and after base64, a page of this size stays under Kafka's 1 MiB. */
  public static final int MAX_BYTES = 600_000;

  /** The largest encoded row or change. */
  public static final int MAX_ROW_BYTES = 300 << 20;

  /** A source ends a row group at half of this. */
  static final int MAX_ROW_GROUP_BYTES = 64 << 20;

  private static final int MAX_BYTES_IN_STRIPS = 4 * MAX_BYTES;
  private static final int MAX_STRIP_BYTES = 2 * MAX_BYTES;
  private static final Layout[] LAYOUTS = Layout.values();

  /** Pages store a layout's position in this list, so it only grows. */
  public enum Layout {
    /** Rows or changes as encoded cells. */
    CELLS,
    /** Loaded rows as earlier releases sent them, with a strip for each column. */
    STRIPS,
    /** A piece of a {@link io.lakeferry.common.parquet.RowGroup} of loaded rows. */
    ROW_GROUP
  }

  public Payload {
    int most = layout == Layout.STRIPS ? MAX_BYTES_IN_STRIPS : MAX_BYTES;
    boolean countFits =
        layout == Layout.ROW_GROUP ? size > 0 && size == compressed.length : count <= size;
    if (size < 0 || size > most || count < 0 || !countFits) {
      throw new MalformedDataException(
          "it claims %d rows in %d bytes, and a page holds at most %d bytes"
              .formatted(count, size, most));
    }
    int mostOfLayout =
        switch (layout) {
          case CELLS -> 0;
          case STRIPS -> count == 0 ? 0 : MAX_STRIP_BYTES;
          case ROW_GROUP -> MAX_ROW_GROUP_BYTES;
        };
    if (layoutBytes < 0 || layoutBytes > mostOfLayout) {
      throw new MalformedDataException(
          "it claims %d bytes of columns for %d rows".formatted(layoutBytes, count));
    }
  }

  public static Payload of(TableSchema schema, int count, byte[] bytes, int offset, int length) {
    return new Payload(
        schema, Layout.CELLS, count, length, 0, Zstandard.compress(bytes, offset, length));
  }

  /** Reads what {@link #write} wrote, in a page or a staged object of this format version. */
  public static Payload read(TableSchema schema, CellReader in, int version) {
    if (version == 1) {
      return readVersion1(schema, in);
    }
    int code = in.readInt();
    if (code < 0 || code >= LAYOUTS.length) {
      throw new MalformedDataException(
          "its rows have layout %d, which this sink does not know, so upgrade the sink plugin"
              .formatted(code));
    }
    Layout layout = LAYOUTS[code];
    return new Payload(
        schema,
        layout,
        in.readInt(),
        in.readInt(),
        layout == Layout.CELLS ? 0 : in.readInt(),
        in.readBytes());
  }

  /** Version 1 has no tag for the layout: a negative size means strips. */
  private static Payload readVersion1(TableSchema schema, CellReader in) {
    int count = in.readInt();
    int size = in.readInt();
    return size < 0
        ? new Payload(schema, Layout.STRIPS, count, -size, in.readInt(), in.readBytes())
        : new Payload(schema, Layout.CELLS, count, size, 0, in.readBytes());
  }

  /** All but the schema. */
  @SuppressWarnings("EnumOrdinal") // The page fixture pins the order.
  public void write(CellWriter out) {
    out.writeInt(layout.ordinal());
    out.writeInt(count);
    out.writeInt(size);
    if (layout != Layout.CELLS) {
      out.writeInt(layoutBytes);
    }
    out.writeBytes(compressed);
  }

  ColumnBatch readStrips() {
    return StripReader.read(schema, count, Zstandard.expand(compressed, layoutBytes));
  }

  /** Returns its encoded cells. A piece of a large row needs a {@link PayloadJoiner}. */
  public byte[] expand() {
    if (layout != Layout.CELLS) {
      throw new MalformedDataException("it has columns where only cells may be");
    }
    return Zstandard.expand(compressed, size);
  }
}
