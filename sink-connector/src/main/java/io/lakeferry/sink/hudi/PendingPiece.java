package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.sink.parquet.CellFileReader;
import io.lakeferry.sink.work.WorkDir;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A merge's rows and deleted record keys, kept in the work folder until the commit sorts them into
 * file groups. A position is an offset in its file.
 */
final class PendingPiece extends Piece implements AutoCloseable {
  private static final int MOST_BYTES = 1 << 30;

  private final WorkDir workDir;
  private final TableSchema schema;
  private final Path file;
  private final RoaringBitmap all = new RoaringBitmap();
  private final RoaringBitmap inserts = new RoaringBitmap();
  private final Map<String, RoaringBitmap> insertsByPartition = new HashMap<>();
  private final Map<FileGroup, RoaringBitmap> updates = new HashMap<>();
  private final Map<FileGroup, RoaringBitmap> deletes = new HashMap<>();
  private final CellWriter cells = new CellWriter();
  private @Nullable DataOutputStream out;
  private int size;

  PendingPiece(WorkDir workDir, TableSchema schema) {
    this.workDir = workDir;
    this.schema = schema;
    this.file = workDir.newFile("rows");
  }

  boolean isFull() {
    return size >= MOST_BYTES;
  }

  /** A row for a group is an update, and one for none an insert. */
  void addRow(@Nullable Object[] row, String partition, @Nullable FileGroup group) {
    cells.writeRow(schema, row);
    int position = append();
    all.add(position);
    if (group == null) {
      inserts.add(position);
      insertsByPartition.computeIfAbsent(partition, any -> new RoaringBitmap()).add(position);
    } else {
      updates.computeIfAbsent(group, any -> new RoaringBitmap()).add(position);
    }
  }

  void addDelete(String recordKey, FileGroup group) {
    cells.writeString(recordKey);
    deletes.computeIfAbsent(group, any -> new RoaringBitmap()).add(append());
  }

  private int append() {
    int position = size;
    workDir.reserve(Integer.BYTES + cells.size());
    size += Integer.BYTES + cells.size();
    try {
      if (out == null) {
        out = new DataOutputStream(Streams.create(file));
      }
      out.writeInt(cells.size());
      out.write(cells.buffer(), 0, cells.size());
    } catch (IOException e) {
      throw workDir.writeFailed(e);
    }
    cells.clear();
    return position;
  }

  boolean isSealed() {
    return out == null;
  }

  /** Nothing is added after this, and nothing is read before it. */
  void seal() {
    try (DataOutputStream open = out) {
      out = null;
      if (open != null) {
        open.flush();
      }
    } catch (IOException e) {
      throw workDir.writeFailed(e);
    }
  }

  @Override
  RoaringBitmap positions() {
    return all;
  }

  @Override
  @Nullable FileGroup groupOf(int position) {
    return inserts.contains(position)
        ? null
        : updates.entrySet().stream()
            .filter(group -> group.getValue().contains(position))
            .findAny()
            .orElseThrow()
            .getKey();
  }

  RoaringBitmap liveUpdates(FileGroup group) {
    return RoaringBitmap.andNot(updates.getOrDefault(group, new RoaringBitmap()), dead());
  }

  RoaringBitmap liveInserts(String partition) {
    return RoaringBitmap.andNot(
        insertsByPartition.getOrDefault(partition, new RoaringBitmap()), dead());
  }

  Stream<String> partitionsWithInserts() {
    return insertsByPartition.keySet().stream()
        .filter(partition -> !liveInserts(partition).isEmpty());
  }

  long deletesFor(FileGroup group) {
    return deletes.getOrDefault(group, new RoaringBitmap()).getLongCardinality();
  }

  void readDeletes(FileGroup group, Consumer<String> recordKeys) {
    readEntries(
        deletes.getOrDefault(group, new RoaringBitmap()),
        (position, entry) -> recordKeys.accept(entry.readString()));
  }

  @Override
  void read(List<Field> fields, RoaringBitmap wanted, CellFileReader.Rows rows) {
    if (!wanted.isEmpty()) {
      Projection projection = new Projection(schema, fields);
      readEntries(wanted, (position, entry) -> rows.accept(position, projection.cellsOf(entry)));
    }
  }

  private void readEntries(RoaringBitmap wanted, BiConsumer<Integer, CellReader> entries) {
    if (wanted.isEmpty()) {
      return;
    }
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      int at = 0;
      for (int position : wanted) {
        in.skipNBytes(position - at);
        byte[] entry = new byte[in.readInt()];
        in.readFully(entry);
        at = position + Integer.BYTES + entry.length;
        entries.accept(position, new CellReader(entry));
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot read " + file, e);
    }
  }

  @Override
  public void close() {
    try {
      seal();
    } finally {
      workDir.delete(file, size);
    }
  }
}
