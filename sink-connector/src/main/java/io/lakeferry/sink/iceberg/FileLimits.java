package io.lakeferry.sink.iceberg;

/** When a data file, and a row group in it, is full. */
record FileLimits(long rows, long bytes, long rowGroupBytes) {}
