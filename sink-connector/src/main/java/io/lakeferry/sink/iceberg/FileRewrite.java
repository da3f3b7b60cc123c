package io.lakeferry.sink.iceberg;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Copies the rows that some files had when it began, on any thread, and later works out which of
 * the copies have been deleted since. One thread uses it at a time.
 */
final class FileRewrite implements AutoCloseable {
  private final IcebergTable table;
  private final Draft draft;
  private final EditFiles files;
  private final List<LiveFile> sources;
  private final RowOrder order;
  private List<DataFile> written = List.of();
  private @Nullable Throwable failure;

  /** The deleted rows of the sources have been loaded. */
  FileRewrite(IcebergTable table, Draft draft, List<LiveFile> sources) {
    this.table = table;
    this.draft = draft;
    this.sources = sources.stream().map(LiveFile::asItIsNow).toList();
    this.order = new RowOrder(table.workDir());
    this.files = table.newFiles(draft.start(), true);
  }

  List<LiveFile> sources() {
    return sources;
  }

  EditFiles files() {
    return files;
  }

  Arrangement arrangement() {
    return draft.arrangement();
  }

  List<DataFile> written() {
    return written;
  }

  Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  void run(BooleanSupplier cancelled) {
    Runnable check =
        () -> {
          if (cancelled.getAsBoolean()) {
            throw new CancellationException();
          }
        };
    try (LiveFiles reader = new LiveFiles(table.name(), table.workDir())) {
      written =
          new RowCopier(draft, reader, new NewFiles(table, draft, files))
              .copy(
                  sources,
                  check,
                  read -> {
                    check.run();
                    order.add(read);
                  });
      order.finish();
    } catch (RuntimeException | Error e) {
      failure = e;
    }
  }

  /**
   * The new files, with the rows marked that the sources have lost meanwhile.
   *
   * @param current the sources as they are now, in the same order
   * @return nothing if a source has got rows back, which another engine can bring about
   */
  Optional<List<LiveFile>> catchUp(List<LiveFile> current) {
    RoaringBitmap lost = new RoaringBitmap();
    int firstRow = 0;
    for (int i = 0; i < sources.size(); i++) {
      RoaringBitmap before = sources.get(i).deleted();
      RoaringBitmap now = current.get(i).deleted();
      if (!now.contains(before)) {
        return Optional.empty();
      }
      for (int position : RoaringBitmap.andNot(now, before)) {
        lost.add(firstRow + position - before.rank(position));
      }
      firstRow += (int) sources.get(i).liveRows();
    }
    RoaringBitmap deleted = order.written(lost);
    List<LiveFile> result = new ArrayList<>();
    long start = 0;
    for (DataFile data : written) {
      LiveFile file = new LiveFile(0, data, List.of());
      file.loadDeleted(draft.start().io());
      file.deleted()
          .or(
              RoaringBitmap.addOffset(
                  deleted.selectRange(start, start + data.recordCount()), -start));
      start += data.recordCount();
      result.add(file);
    }
    return Optional.of(result);
  }

  /** Gives it up, with all that it wrote. */
  void discard() {
    files.end();
    files.deleteAll();
    close();
  }

  @Override
  public void close() {
    order.close();
  }
}
