package io.lakeferry.sink.hudi;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.hudi.timeline.StagedFile;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes new rows to as many new file groups as the limits call for. */
final class NewGroups implements AutoCloseable {
  private final Consumer<StagedFile> finished;
  private FileMaker maker;
  private @Nullable BaseFile open;

  NewGroups(FileMaker maker, Consumer<StagedFile> finished) {
    this.maker = maker;
    this.finished = finished;
  }

  TableSchema schema() {
    return maker.layout().schema();
  }

  /** The rows from here on have more columns at their end. */
  void grow(Layout wider) {
    maker = maker.with(wider);
    if (open != null && !open.rows().grow(maker)) {
      finish();
    }
  }

  void add(CellReader row) {
    if (open == null) {
      open = maker.newGroup();
    }
    open.rows().add(row);
    if (open.isFull()) {
      finish();
    }
  }

  void finish() {
    if (open != null) {
      finished.accept(open.finish());
      close();
    }
  }

  @Override
  public void close() {
    if (open != null) {
      open.close();
      open = null;
    }
  }
}
