package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.Column;
import io.lakeferry.sink.hudi.timeline.Slice;
import io.lakeferry.sink.parquet.CellFileWriter;
import io.lakeferry.sink.parquet.CountingStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.Schema;
import org.apache.hudi.common.fs.FSUtils;
import org.apache.hudi.common.model.HoodieLogFile;
import org.apache.parquet.schema.MessageType;

/** Opens the files of one instant in a staging folder. Thread-safe. */
final class FileMaker {
  private static final String WRITE_TOKEN = "0-0-0";

  private final TableContext table;
  private final Layout layout;
  private final Path staging;
  private final String instant;
  private final String avroWithMeta;
  private final MessageType parquet;
  private final AtomicInteger writers;

  FileMaker(TableContext table, Layout layout, Path staging, String instant) {
    this(table, layout, staging, instant, new AtomicInteger());
  }

  private FileMaker(
      TableContext table, Layout layout, Path staging, String instant, AtomicInteger writers) {
    this.writers = writers;
    this.table = table;
    this.layout = layout;
    this.staging = staging;
    this.instant = instant;
    Schema avro = Schemas.avro(layout.withMeta());
    this.avroWithMeta = avro.toString();
    this.parquet = Schemas.parquet(avro);
  }

  /** For files of the same instant with other columns. */
  FileMaker with(Layout other) {
    return other.equals(layout) ? this : new FileMaker(table, other, staging, instant, writers);
  }

  MessageType parquet() {
    return parquet;
  }

  List<Column> columns() {
    return layout.withMeta().stream().map(Field::column).toList();
  }

  Layout layout() {
    return layout;
  }

  String instant() {
    return instant;
  }

  String avroWithMeta() {
    return avroWithMeta;
  }

  BaseFile newGroup(String partition) {
    return baseFile(partition, UUID.randomUUID() + "-0", Optional.empty());
  }

  BaseFile nextVersion(Slice slice, long updates, long deletes) {
    return baseFile(
        slice.partition(),
        slice.fileId(),
        Optional.of(new BaseFile.Change(slice.baseInstant(), updates, deletes)));
  }

  private BaseFile baseFile(String partition, String fileId, Optional<BaseFile.Change> follows) {
    String name = FSUtils.makeBaseFileName(instant, WRITE_TOKEN, fileId, ".parquet");
    Path path = staging.resolve(name);
    try {
      return new BaseFile(
          partition,
          fileId,
          table.store(),
          path,
          follows,
          rows(table.store().create(path), partition, name),
          table.limits());
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot create " + path, e);
    }
  }

  LogFile logFile(Slice slice) {
    Path path =
        staging.resolve(
            FSUtils.makeLogFileName(
                slice.fileId(), HoodieLogFile.DELTA_EXTENSION, instant, 1, WRITE_TOKEN));
    return new LogFile(slice, path, table.logs().create(path), this, table);
  }

  /** The partition and the file's name are what the rows say of where they are. */
  RowsWriter rows(OutputStream out, String partition, String fileName) throws IOException {
    CellFileWriter file =
        new CellFileWriter(new CountingStream(out), parquet, columns(), table.options());
    return new RowsWriter(
        file, this, partition, fileName, instant + "_" + writers.getAndIncrement() + "_");
  }
}
