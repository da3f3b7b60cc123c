package io.lakeferry.sink.hudi;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.RowGroup;
import io.lakeferry.sink.engine.DataFileWriter;
import io.lakeferry.sink.parquet.CountingStream;
import io.lakeferry.sink.parquet.ParquetBatchWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * This writer puts Hudi's own columns before each row, and makes a base file or a log block of
 * them.
 */
class HudiRowWriter implements DataFileWriter {
  /**
   * Hudi's columns are made for this many rows at a time, as they can be far larger than the rest.
   */
  private static final int META_ROWS = 128;

  private final ParquetBatchWriter file;
  private final String sequencePrefix;
  private final @Nullable RecordKeys keys;
  private final int[] identity;

  /**
   * The values that all rows share: the partition, the file's name and the added partition fields.
   */
  private final List<byte @Nullable []> fileMeta = new ArrayList<>();

  private final ColumnBatch meta;
  private final byte[] instant;
  private final int leadingColumns;
  private InstantFiles instantFiles;
  private long added;

  /**
   * Begins the file.
   *
   * @param takesRowMeta whether the rows have the fields of {@link HudiSchema#withRowMeta}. A
   *     stored row keeps those, and a row with NULL in them is new.
   */
  HudiRowWriter(
      OutputStream out,
      InstantFiles instantFiles,
      String partition,
      String fileName,
      boolean takesRowMeta)
      throws IOException {
    HudiSchema lakeSchema = instantFiles.lakeSchema();
    this.file =
        new ParquetBatchWriter(
            new CountingStream(out),
            instantFiles.parquet(),
            instantFiles.columns(),
            instantFiles.hudi().options());
    this.instantFiles = instantFiles;
    this.leadingColumns = takesRowMeta ? HudiSchema.ROW_META : 0;
    this.sequencePrefix = instantFiles.newSequencePrefix();
    this.keys = lakeSchema.schema().keyless() ? null : new RecordKeys(lakeSchema);
    this.identity = keys == null ? new int[0] : lakeSchema.schema().identity();
    this.instant = utf8(instantFiles.instant());
    fileMeta.add(utf8(partition));
    fileMeta.add(utf8(fileName));
    List<PartitionLevel> levels = lakeSchema.levels();
    String[] folders = partition.split("/", -1);
    for (int i = 0; i < levels.size(); i++) {
      if (levels.get(i).added()) {
        String value = levels.get(i).valueIn(folders[i]);
        fileMeta.add(value == null ? null : utf8(value));
      }
    }
    this.meta =
        new ColumnBatch(
            new TableSchema(
                instantFiles.columns().subList(0, HudiSchema.ROW_META + fileMeta.size()),
                List.of()));
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public void write(ColumnBatch rows) throws IOException {
    List<ColumnVector> vectors =
        IntStream.range(leadingColumns, rows.width()).mapToObj(rows::column).toList();
    ColumnBatch own = new ColumnBatch(instantFiles.lakeSchema().schema(), vectors, rows.size());
    writeMeta(
        rows.size(),
        IntStream.of(identity).mapToObj(own::column).toList(),
        leadingColumns > 0 ? rows : null);
    file.write(meta.width(), own);
  }

  /** Only the key is decoded, for the record keys. */
  @Override
  public boolean copy(RowGroup rows) throws IOException {
    if (leadingColumns > 0 || !file.beginCopy(rows)) {
      return false;
    }
    if (keys == null) {
      writeMeta(rows.rows(), List.of(), null);
    } else {
      rows.only(identity)
          .forEachBatch(
              key ->
                  writeMeta(
                      key.size(),
                      IntStream.range(0, key.width()).mapToObj(key::column).toList(),
                      null));
    }
    file.copy(meta.width(), rows);
    return true;
  }

  /**
   * The stored batch, if there is one, begins with the fields of {@link HudiSchema#withRowMeta}.
   */
  private void writeMeta(int rows, List<ColumnVector> key, @Nullable ColumnBatch stored) {
    for (int row = 0; row < rows; row++) {
      if (stored != null && stored.column(0).hasValue(row)) {
        for (int i = 0; i < HudiSchema.ROW_META; i++) {
          meta.column(i).appendFrom(stored.column(i), row);
        }
      } else {
        addNewRowMeta(key, row);
      }
      addFileMeta();
      meta.endRow();
      if (meta.size() == META_ROWS || row == rows - 1) {
        file.writeAhead(meta);
        meta.clear();
      }
    }
  }

  /** A keyless row's record key is its sequence number. */
  private void addNewRowMeta(List<ColumnVector> key, int row) {
    String sequence = sequencePrefix + added++;
    meta.column(0).appendBytes(instant);
    meta.column(1).appendString(sequence);
    meta.column(2).appendString(keys == null ? sequence : keys.ofRow(key, row));
  }

  private void addFileMeta() {
    for (int i = 0; i < fileMeta.size(); i++) {
      byte[] value = fileMeta.get(i);
      if (value == null) {
        meta.column(HudiSchema.ROW_META + i).appendNull();
      } else {
        meta.column(HudiSchema.ROW_META + i).appendBytes(value);
      }
    }
  }

  /** Does what {@link ParquetBatchWriter#grow} says. */
  boolean grow(InstantFiles wider) throws IOException {
    boolean grown = file.grow(wider.parquet(), wider.columns());
    if (grown) {
      instantFiles = wider;
    }
    return grown;
  }

  @Override
  public long rows() {
    return file.rows();
  }

  /** The number of rows that this instant writes, as opposed to those that it only copies. */
  long added() {
    return added;
  }

  @Override
  public long bytes() {
    return file.bytes();
  }

  void writeFooter() throws IOException {
    // Without a version of its own in the footer, Spark cannot tell the calendar, and refuses dates
    // before 1582.
    file.finish(
        Map.of(
            "parquet.avro.schema",
            instantFiles.avroWithMeta(),
            "org.apache.spark.version",
            "3.5.0"));
  }

  @Override
  public void close() {
    file.close();
  }
}
