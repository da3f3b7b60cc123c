package io.lakeferry.sink.hudi;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.sink.hudi.timeline.StagedFile;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes new rows to as many new file groups as the limits call for. */
final class NewGroups implements AutoCloseable {
  private final FileMaker maker;
  private final Consumer<StagedFile> finished;
  private @Nullable BaseFile open;

  NewGroups(FileMaker maker, Consumer<StagedFile> finished) {
    this.maker = maker;
    this.finished = finished;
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
