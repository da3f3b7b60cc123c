package io.lakeferry.common.page;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.page.Message.Changes;
import io.lakeferry.common.page.Message.Checkpoint;
import io.lakeferry.common.page.Message.ChunkRows;
import io.lakeferry.common.page.Message.LoadBegin;
import io.lakeferry.common.page.Message.LoadEnd;
import io.lakeferry.common.page.Message.Retired;
import io.lakeferry.common.page.Message.SetAside;
import io.lakeferry.common.page.Message.Transaction;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.MalformedDataException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.zip.CRC32C;

/** A page's bytes: a magic number, the version, the page in Avro's encoding, and a CRC-32C. */
public final class PageCodec {
  public static final int VERSION = 1;

  private static final byte[] MAGIC = {'L', 'F', 'P'};
  private static final int MAX_PAGE_BYTES = 1 << 20;

  private static final int LOAD_BEGIN = 0;
  private static final int CHUNK_ROWS = 1;
  private static final int LOAD_END = 2;
  private static final int CHANGES = 3;
  private static final int CHECKPOINT = 4;
  private static final int SET_ASIDE = 5;
  private static final int RETIRED = 6;
  private static final int STAGED_ROWS = 7;
  private static final int CHECKPOINT_WITH_DROPS = 8;

  private static final List<SyncMode> MODES =
      List.of(SyncMode.CDC, SyncMode.SNAPSHOT, SyncMode.CURSOR);

  private PageCodec() {}

  public static byte[] encode(Page page) {
    CellWriter out = new CellWriter();
    out.writeRaw(MAGIC, 0, MAGIC.length);
    out.writeInt(VERSION);
    out.writeString(page.origin());
    out.writeString(page.table().schema());
    out.writeString(page.table().table());
    out.writeLong(page.run());
    writeMessage(page.message(), out);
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
    if (version != VERSION) {
      throw new MalformedDataException(
          "it has format version %d and this sink reads up to %d, so upgrade the sink plugin"
              .formatted(version, VERSION));
    }
    Page page =
        new Page(
            in.readString(),
            new TableId(in.readString(), in.readString()),
            in.readLong(),
            readMessage(in));
    if (in.remaining() > 0) {
      throw new MalformedDataException("it has bytes after its end");
    }
    return page;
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

  private static void writeMessage(Message message, CellWriter out) {
    if (message instanceof LoadBegin begin) {
      writeHead(LOAD_BEGIN, begin.lineage(), out, begin.position(), begin.prev());
      writeSchema(begin.schema(), out);
      writePurpose(begin.purpose(), out);
    } else if (message instanceof ChunkRows rows) {
      Reference staged = rows.staged();
      writeLongs(
          out, staged == null ? CHUNK_ROWS : STAGED_ROWS, rows.load(), rows.chunk(), rows.chunks());
      writeRows(rows, out);
      writeLongs(out, rows.totalRows(), rows.cut());
      if (staged != null) {
        writeReference(staged, out);
      }
    } else if (message instanceof LoadEnd end) {
      writeHead(LOAD_END, end.lineage(), out, end.position(), end.prev(), end.chunks());
    } else if (message instanceof Changes changes) {
      writeHead(CHANGES, changes.lineage(), out, changes.prev());
      writeRows(changes, out);
      writeList(
          changes.transactions(),
          out,
          t -> writeLongs(out, t.position(), t.changes(), t.committedAt()));
    } else if (message instanceof Checkpoint checkpoint) {
      writeCheckpoint(checkpoint, out);
    } else if (message instanceof SetAside aside) {
      writeLongs(out, SET_ASIDE, aside.id());
      out.writeString(aside.reason());
    } else if (message instanceof Retired retired) {
      writeLongs(out, RETIRED, retired.id());
    }
  }

  private static Message readMessage(CellReader in) {
    return switch (in.readInt()) {
      case LOAD_BEGIN ->
          new LoadBegin(
              readLineage(in), in.readLong(), in.readLong(), readSchema(in), readPurpose(in));
      case CHUNK_ROWS -> readChunkRows(in);
      case STAGED_ROWS -> readChunkRows(in).with(readReference(in));
      case LOAD_END -> new LoadEnd(readLineage(in), in.readLong(), in.readLong(), in.readInt());
      case CHANGES ->
          new Changes(
              readLineage(in),
              in.readLong(),
              readPart(in),
              readPayload(in),
              readList(in, () -> new Transaction(in.readLong(), in.readLong(), in.readLong())));
      case CHECKPOINT -> readCheckpoint(in, false);
      case CHECKPOINT_WITH_DROPS -> readCheckpoint(in, true);
      case SET_ASIDE -> new SetAside(in.readLong(), in.readString());
      case RETIRED -> new Retired(in.readLong());
      default -> throw new MalformedDataException("it is of no known kind");
    };
  }

  private static void writeCheckpoint(Checkpoint checkpoint, CellWriter out) {
    int kind = checkpoint.dropped().isEmpty() ? CHECKPOINT : CHECKPOINT_WITH_DROPS;
    writeHead(kind, checkpoint.lineage(), out, checkpoint.position(), checkpoint.prev());
    TableSchema schema = checkpoint.schema();
    if (schema == null) {
      out.writeNull();
    } else {
      out.writePresent();
      writeSchema(schema, out);
    }
    if (kind == CHECKPOINT_WITH_DROPS) {
      writeList(checkpoint.dropped(), out, out::writeString);
    }
  }

  private static Checkpoint readCheckpoint(CellReader in, boolean withDrops) {
    return new Checkpoint(
        readLineage(in),
        in.readLong(),
        in.readLong(),
        in.readPresent() ? readSchema(in) : null,
        withDrops ? readList(in, in::readString) : List.of());
  }

  private static ChunkRows readChunkRows(CellReader in) {
    return new ChunkRows(
        in.readLong(),
        in.readInt(),
        in.readInt(),
        readPart(in),
        readPayload(in),
        in.readLong(),
        in.readLong());
  }

  private static void writeReference(Reference reference, CellWriter out) {
    out.writeString(reference.object().path());
    writeLongs(out, reference.rows(), reference.bytes());
    out.writeString(reference.sha256());
  }

  private static Reference readReference(CellReader in) {
    return new Reference(
        new ObjectName(in.readString()), in.readLong(), in.readInt(), in.readString());
  }

  private static void writeHead(int kind, Lineage lineage, CellWriter out, long... rest) {
    writeLongs(out, kind, lineage.epoch(), lineage.base(), lineage.load());
    writeLongs(out, rest);
  }

  private static void writeLongs(CellWriter out, long... values) {
    for (long value : values) {
      out.writeLong(value);
    }
  }

  private static Lineage readLineage(CellReader in) {
    return new Lineage(in.readLong(), in.readLong(), in.readLong());
  }

  private static void writePurpose(Purpose purpose, CellWriter out) {
    writeLongs(out, MODES.indexOf(purpose.mode()), purpose.beganAt(), purpose.refreshed());
    String cursor = purpose.cursor();
    if (cursor == null) {
      out.writeNull();
    } else {
      out.writePresent();
      out.writeString(cursor);
    }
  }

  private static Purpose readPurpose(CellReader in) {
    int mode = in.readInt();
    if (mode < 0 || mode >= MODES.size()) {
      throw new MalformedDataException("its load is of no known mode");
    }
    return new Purpose(
        MODES.get(mode), in.readLong(), in.readLong(), in.readPresent() ? in.readString() : null);
  }

  private static void writeRows(Message.WithRows rows, CellWriter out) {
    writeLongs(out, rows.part().unit(), rows.part().index());
    out.writeBoolean(rows.part().last());
    writeSchema(rows.payload().schema(), out);
    rows.payload().write(out);
  }

  private static Part readPart(CellReader in) {
    return new Part(in.readLong(), in.readInt(), in.readBoolean());
  }

  private static Payload readPayload(CellReader in) {
    return Payload.read(readSchema(in), in);
  }

  private static void writeSchema(TableSchema schema, CellWriter out) {
    writeList(
        schema.columns(),
        out,
        column -> {
          out.writeString(column.name());
          out.writeString(column.type().toString());
          out.writeBoolean(column.optional());
        });
    writeList(schema.key(), out, out::writeString);
  }

  private static TableSchema readSchema(CellReader in) {
    try {
      return new TableSchema(
          readList(
              in,
              () -> new Column(in.readString(), LakeType.parse(in.readString()), in.readBoolean())),
          readList(in, in::readString));
    } catch (IllegalArgumentException e) {
      throw new MalformedDataException("its schema is not valid", e);
    }
  }

  private static <T> void writeList(List<T> items, CellWriter out, Consumer<T> writeItem) {
    out.writeInt(items.size());
    items.forEach(writeItem);
    if (!items.isEmpty()) {
      out.writeInt(0);
    }
  }

  private static <T> List<T> readList(CellReader in, Supplier<T> readItem) {
    int size = in.readLength();
    List<T> items = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      items.add(readItem.get());
    }
    in.endList(size);
    return items;
  }
}
