package io.lakeferry.sink.parquet;

import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.SinkSettings;

/** When a data file is full, and how much of it a writer may hold in memory. */
public record FileLimits(long rows, long bytes, long rowGroupBytes) {
  private static final long SMALLEST_ROW_GROUP = 1L << 20;
  private static final long LARGEST_ROW_GROUP = 128L << 20;

  public static FileLimits of(SinkSettings settings, TableId table) {
    // Writers hold up to twice their row group, and there may be a merge beside every appender.
    long heapShare = Runtime.getRuntime().maxMemory() / 10 / settings.loadWorkers();
    long rowGroupBytes = Math.max(SMALLEST_ROW_GROUP, Math.min(LARGEST_ROW_GROUP, heapShare));
    long fileBytes = settings.fileTargetBytes(table);
    return new FileLimits(
        Math.min(settings.fileMaxRows(table), Integer.MAX_VALUE),
        fileBytes,
        Math.min(rowGroupBytes, fileBytes));
  }
}
