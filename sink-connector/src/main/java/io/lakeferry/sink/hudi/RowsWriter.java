package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.strip.ColumnBlock;
import io.lakeferry.sink.parquet.CellFileWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes rows with Hudi's own columns before them, as a base file or as a log block. */
final class RowsWriter implements RowTarget, AutoCloseable {
  private final CellFileWriter file;

  private final String sequencePrefix;
  private final @Nullable RecordKeys keys;
  private final byte[] place;
  private final int placeEnd;
  private final byte[] instant;
  private final CellWriter meta = new CellWriter();
  private FileMaker maker;
  private long added;

  RowsWriter(
      CellFileWriter file,
      FileMaker maker,
      String partition,
      String fileName,
      String sequencePrefix) {
    this.file = file;
    this.maker = maker;

    this.sequencePrefix = sequencePrefix;
    this.keys = maker.layout().schema().keyless() ? null : new RecordKeys(maker.layout());
    this.instant = maker.instant().getBytes(StandardCharsets.UTF_8);
    meta.writeCell(LakeType.STRING, partition);
    meta.writeCell(LakeType.STRING, fileName);
    List<Level> levels = maker.layout().levels();
    String[] folders = partition.split("/", -1);
    for (int i = 0; i < levels.size(); i++) {
      if (levels.get(i).added()) {
        meta.writeCell(LakeType.STRING, levels.get(i).valueIn(folders[i]));
      }
    }
    this.placeEnd = Layout.META.size() + maker.layout().addedFields().size();
    this.place = meta.toByteArray();
  }

  @Override
  public void add(CellReader row) {
    write(newRowMeta(row), row);
  }

  /** The same as adding each of its rows. */
  void add(ColumnBlock block) {
    ColumnBlock leading = block.firstColumns(keys == null ? 1 : keys.leadingColumns());
    CellReader row = leading.rows().reader();
    try {
      for (int i = 0; i < block.count(); i++) {
        writeMeta(newRowMeta(row));
        leading.schema().columns().forEach(column -> row.skipCell(column.type()));
      }
      file.write(placeEnd, block);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A keyless row is known by its sequence number. */
  private CellReader newRowMeta(CellReader row) {
    String sequence = sequencePrefix + added++;
    meta.clear();
    meta.writePresent();
    meta.writeBytes(instant);
    meta.writeCell(LakeType.STRING, sequence);
    meta.writeCell(LakeType.STRING, keys == null ? sequence : keys.ofRow(row));
    return new CellReader(meta.buffer(), 0, meta.size());
  }

  @Override
  public void copy(CellReader stored) {
    write(stored, stored);
  }

  private void write(CellReader rowMeta, CellReader row) {
    try {
      writeMeta(rowMeta);
      file.writeCells(placeEnd, placeEnd + maker.layout().names().size(), row);
      file.endRow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeMeta(CellReader rowMeta) throws IOException {
    file.writeCells(0, Layout.ROW_META, rowMeta);
    file.writeCells(Layout.ROW_META, placeEnd, new CellReader(place));
  }

  /** As {@link CellFileWriter#grow}. */
  boolean grow(FileMaker wider) {
    try {
      boolean grown = file.grow(wider.parquet(), wider.columns());
      if (grown) {
        maker = wider;
      }
      return grown;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  long count() {
    return file.rows();
  }

  long added() {
    return added;
  }

  long bytes() {
    return file.bytes();
  }

  void finish() throws IOException {
    // Without a version of its own in the footer, Spark cannot tell the calendar, and refuses dates
    // before 1582.
    file.finish(
        Map.of("parquet.avro.schema", maker.avroWithMeta(), "org.apache.spark.version", "3.5.0"));
  }

  @Override
  public void close() {
    file.close();
  }
}
