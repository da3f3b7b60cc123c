package io.lakeferry.sink.iceberg.write;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.iceberg.format.IcebergFileWriter;
import io.lakeferry.sink.iceberg.format.ParquetDataWriter;
import io.lakeferry.sink.iceberg.format.WriteOptions;
import io.lakeferry.sink.lake.LakeErrors;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.work.SideBySide;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.deletes.Deletes;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.io.OutputFile;

/**
 * This writer gives a data file one position delete file or deletion vector with all of its deleted
 * rows. That goes in the data file's own partition and spec, or readers would not apply it.
 */
public record DeleteFileWriter(LakeName name, EditFiles files, WriteOptions options) {
  private static final List<FileColumn> COLUMNS =
      List.of(
          new FileColumn(MetadataColumns.DELETE_FILE_PATH, LakeType.STRING),
          new FileColumn(MetadataColumns.DELETE_FILE_POS, LakeType.LONG));

  /** Fewer positions than this are not worth a second thread. */
  private static final long MANY_POSITIONS = 100_000;

  public List<DeleteFile> write(TableMetadata table, List<LiveFile> dataFiles) {
    try {
      if (table.formatVersion() > 2 && !dataFiles.isEmpty()) {
        Map<Long, List<LiveFile>> byAge =
            dataFiles.stream().collect(Collectors.groupingBy(files::deletesSince));
        List<DeleteFile> vectors = new ArrayList<>();
        for (Map.Entry<Long, List<LiveFile>> alike : byAge.entrySet()) {
          vectors.addAll(writeVectors(table, alike.getKey(), alike.getValue()));
        }
        return vectors;
      }
      return writePositions(table, dataFiles);
    } catch (IOException e) {
      throw LakeErrors.writeFailed(name, e);
    }
  }

  private List<DeleteFile> writeVectors(TableMetadata table, long sinceMs, List<LiveFile> dataFiles)
      throws IOException {
    OutputFile output = files.create(DeleteAge.suffix(sinceMs, "puffin"));
    DVFileWriter writer =
        Deletes.writeDVs(EncryptedFiles.plainAsEncryptedOutput(output), location -> null);
    try (writer) {
      for (LiveFile file : dataFiles) {
        String location = file.location();
        PartitionSpec spec = table.spec(file.data().specId());
        StructLike partition = file.data().partition();
        file.deleted()
            .forEach((int position) -> writer.delete(location, position, spec, partition));
      }
    }
    return writer.result().deleteFiles();
  }

  /** Every commit waits for this, so two threads share the files when they have many positions. */
  private List<DeleteFile> writePositions(TableMetadata table, List<LiveFile> dataFiles) {
    DeleteFile[] written = new DeleteFile[dataFiles.size()];
    AtomicInteger next = new AtomicInteger();
    Runnable work =
        () -> {
          for (int i = next.getAndIncrement(); i < written.length; i = next.getAndIncrement()) {
            LiveFile file = dataFiles.get(i);
            try {
              written[i] = writePositions(table.spec(file.data().specId()), file);
            } catch (IOException e) {
              throw LakeErrors.writeFailed(name, e);
            }
          }
        };
    Supplier<List<DeleteFile>> own =
        () -> {
          work.run();
          return Arrays.asList(written);
        };
    long positions =
        dataFiles.stream().mapToLong(file -> file.deleted().getLongCardinality()).sum();
    return positions < MANY_POSITIONS ? own.get() : SideBySide.run(work, own);
  }

  private DeleteFile writePositions(PartitionSpec spec, LiveFile file) throws IOException {
    byte[] location = file.location().getBytes(StandardCharsets.UTF_8);

    IcebergFileWriter.Written written;
    try (ParquetDataWriter writer =
        new ParquetDataWriter(
            files.create(DeleteAge.suffix(files.deletesSince(file), "parquet")),
            COLUMNS,
            options)) {
      writer.writePositions(location, file.deleted());
      written = writer.finish();
    }
    // Older readers tell which data file this is for by its bounds being equal.
    Map<Integer, ByteBuffer> bounds =
        Map.of(MetadataColumns.DELETE_FILE_PATH.fieldId(), ByteBuffer.wrap(location));
    return FileMetadata.deleteFileBuilder(spec)
        .ofPositionDeletes()
        .withPartition(file.data().partition())
        .withFormat(FileFormat.PARQUET)
        .withPath(written.location())
        .withFileSizeInBytes(written.bytes())
        .withMetrics(
            new Metrics(written.metrics().recordCount(), null, null, null, null, bounds, bounds))
        .withSplitOffsets(written.splitOffsets())
        .withReferencedDataFile(file.location())
        .build();
  }
}
