package io.lakeferry.sink.iceberg;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.DeleteFileSet;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** A data file, and which of its rows are deleted. */
final class LiveFile {
  private final int number;
  private DataFile data;
  private List<DeleteFile> deleteFiles;
  private @Nullable RoaringBitmap deleted;

  LiveFile(int number, DataFile data, List<DeleteFile> deleteFiles) {
    this.number = number;
    this.data = data;
    this.deleteFiles = deleteFiles;
  }

  /** A copy that later deletes do not reach. The deleted rows have been loaded. */
  LiveFile asItIsNow() {
    LiveFile copy = new LiveFile(number, data, deleteFiles);
    copy.deleted = deleted().clone();
    return copy;
  }

  /** Stands in for this one, which is not used again. */
  LiveFile renumbered(int offset) {
    LiveFile moved = new LiveFile(number + offset, data, deleteFiles);
    moved.deleted = deleted;
    return moved;
  }

  /** What the key index knows the file by. */
  int number() {
    return number;
  }

  String location() {
    return data.location();
  }

  DataFile data() {
    return data;
  }

  void setData(DataFile data) {
    this.data = data;
  }

  /** The committed delete files that apply to it. */
  List<DeleteFile> deleteFiles() {
    return deleteFiles;
  }

  void setDeleteFiles(List<DeleteFile> deleteFiles) {
    this.deleteFiles = deleteFiles;
  }

  boolean hasDeleteFiles(List<DeleteFile> others) {
    return others.size() == deleteFiles.size() && DeleteFileSet.of(deleteFiles).containsAll(others);
  }

  void loadDeleted(FileIO io) {
    if (deleted == null) {
      RoaringBitmap positions = new RoaringBitmap();
      if (!deleteFiles.isEmpty()) {
        new BaseDeleteLoader(io::newInputFile)
            .loadPositionDeletes(deleteFiles, location())
            .forEach(
                position -> {
                  if (position < data.recordCount()) {
                    positions.add((int) position);
                  }
                });
      }
      deleted = positions;
    }
  }

  /** The deleted positions, committed or not, once they have been loaded. */
  RoaringBitmap deleted() {
    return requireNonNull(deleted);
  }

  RoaringBitmap livePositions() {
    return RoaringBitmap.flip(deleted(), 0L, data.recordCount());
  }

  long liveRows() {
    return data.recordCount() - deleted().getLongCardinality();
  }
}
