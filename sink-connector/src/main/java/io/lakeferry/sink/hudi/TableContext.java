package io.lakeferry.sink.hudi;

import io.lakeferry.common.TableException;
import io.lakeferry.sink.hudi.timeline.Timeline;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.TableType;
import io.lakeferry.sink.parquet.FileLimits;
import io.lakeferry.sink.parquet.FileOptions;
import io.lakeferry.sink.work.WorkDir;

/** What all the work on one table needs. */
record TableContext(
    LakeName name,
    TableType type,
    Timeline timeline,
    LogFiles logs,
    WorkDir workDir,
    FileLimits limits,
    FileOptions options) {
  TableException needsReload(String cause) {
    return new TableException(
        "Lake table %s cannot go on: %s. Give full.refresh a new value on the source."
            .formatted(name, cause));
  }
}
