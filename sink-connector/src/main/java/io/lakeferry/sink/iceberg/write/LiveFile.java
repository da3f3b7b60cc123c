package io.lakeferry.sink.iceberg.write;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.sink.engine.RowSegment;
import io.lakeferry.sink.engine.StoredColumn;
import io.lakeferry.sink.iceberg.format.FileColumn;
import io.lakeferry.sink.iceberg.format.IcebergFiles;
import io.lakeferry.sink.iceberg.metadata.PartitionValues;
import io.lakeferry.sink.lake.LakeErrors;
import io.lakeferry.sink.lake.LakeName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.DeleteFileSet;
import org.roaringbitmap.RoaringBitmap;

/** A live file is a data file of an Iceberg table, with the delete files that apply to it. */
public final class LiveFile extends RowSegment {
  /** Orders files by when they came to be known, which is close to the order of their rows. */
  public static final Comparator<LiveFile> OLDEST_FIRST =
      Comparator.comparingLong(file -> file.number);

  private final LakeName table;
  private FileIO io;
  private long number;
  private DataFile data;
  private List<DeleteFile> deleteFiles;

  LiveFile(LakeName table, FileIO io, DataFile data, List<DeleteFile> deleteFiles) {
    this.table = table;
    this.io = io;
    this.data = data;
    this.deleteFiles = deleteFiles;
  }

  /** Returns a copy that later deletes do not reach. */
  public LiveFile frozenCopy() {
    LiveFile copy = new LiveFile(table, io, data, List.of());
    copy.deleted().or(deleted());
    copy.deleteFiles = deleteFiles;
    return copy;
  }

  /** Groups files by their partition, and keeps their order. */
  public static Collection<List<LiveFile>> byPartition(List<LiveFile> files) {
    Map<PartitionValues, List<LiveFile>> partitions = new LinkedHashMap<>();
    for (LiveFile file : files) {
      partitions.computeIfAbsent(PartitionValues.of(file.data), any -> new ArrayList<>()).add(file);
    }
    return partitions.values();
  }

  void setNumber(long number) {
    this.number = number;
  }

  void setIo(FileIO io) {
    this.io = io;
  }

  public String location() {
    return data.location();
  }

  public DataFile data() {
    return data;
  }

  void setData(DataFile data) {
    this.data = data;
  }

  /** The committed delete files that apply to it. */
  public List<DeleteFile> deleteFiles() {
    return deleteFiles;
  }

  /** Those that apply to no other file. Another engine's may cover several. */
  public List<DeleteFile> ownDeleteFiles() {
    return deleteFiles.stream().filter(ContentFileUtil::isFileScoped).toList();
  }

  void dropOwnDeleteFiles() {
    deleteFiles = deleteFiles.stream().filter(file -> !ContentFileUtil.isFileScoped(file)).toList();
  }

  void setDeleteFiles(List<DeleteFile> deleteFiles) {
    this.deleteFiles = deleteFiles;
  }

  boolean hasDeleteFiles(List<DeleteFile> others) {
    return others.size() == deleteFiles.size() && DeleteFileSet.of(deleteFiles).containsAll(others);
  }

  @Override
  public long rowCount() {
    return data.recordCount();
  }

  @Override
  protected RoaringBitmap readDeleted() {
    RoaringBitmap positions = new RoaringBitmap();
    LongConsumer add =
        position -> {
          if (position < rowCount()) {
            positions.add((int) position);
          }
        };
    List<DeleteFile> others = new ArrayList<>();
    try {
      for (DeleteFile file : deleteFiles) {
        if (!IcebergFiles.scanPositions(io, file, add)) {
          others.add(file);
        }
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
    if (!others.isEmpty()) {
      new BaseDeleteLoader(io::newInputFile).loadPositionDeletes(others, location()).forEach(add);
    }
    return positions;
  }

  @Override
  public void read(
      List<? extends StoredColumn> columns, RoaringBitmap positions, RowConsumer rows) {
    try {
      if (!IcebergFiles.read(io, data, FileColumn.of(columns), positions, rows)) {
        throw LakeErrors.needsReload(table, "someone imported " + location() + " into it");
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  @Override
  public boolean scan(
      List<? extends StoredColumn> columns, long from, ObjIntConsumer<ColumnBatch> batches) {
    try {
      return IcebergFiles.scan(io, data, FileColumn.of(columns), from, batches);
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private UncheckedIOException unreadable(IOException cause) {
    return new UncheckedIOException(
        "Cannot read %s of lake table %s".formatted(location(), table), cause);
  }
}
