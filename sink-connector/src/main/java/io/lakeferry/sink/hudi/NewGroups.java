package io.lakeferry.sink.hudi;

import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.strip.ColumnBlock;
import io.lakeferry.sink.hudi.timeline.StagedFile;
import io.lakeferry.sink.shape.PlacedRow;
import io.lakeferry.sink.work.Allowance;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes rows to as many new file groups as the limits call for, one partition after another. */
final class NewGroups implements RowTarget, LoadRows {
  private final Consumer<StagedFile> finished;
  private FileMaker maker;
  private String partition;
  private int files;
  private @Nullable BaseFile open;
  private @Nullable PlacedRow previous;

  NewGroups(FileMaker maker, String partition, Consumer<StagedFile> finished) {
    this.maker = maker;
    this.partition = partition;
    this.finished = finished;
  }

  /** Fills this file before it makes a new group. */
  void beginWith(BaseFile first) {
    open = first;
  }

  /** Takes sorted rows, and moves on to the partition of each before {@code write} gets it. */
  Consumer<PlacedRow> byPartition(Function<PlacedRow, String> path, Consumer<PlacedRow> write) {
    return row -> {
      if (previous == null || !previous.sharesPartitionWith(row)) {
        finish();
        partition = path.apply(row);
      }
      previous = row;
      write.accept(row);
    };
  }

  @Override
  public void expect(Layout rows) {
    maker = maker.with(rows);
    if (open != null && !open.rows().grow(maker)) {
      finish();
    }
  }

  @Override
  public void add(CellReader row) {
    withRoom().rows().add(row);
  }

  @Override
  public boolean tryToAdd(ColumnBlock block) {
    BaseFile file = withRoom();
    boolean fits = file.rows().count() + block.count() <= file.limits().rows();
    if (fits) {
      file.rows().add(block);
    }
    return fits;
  }

  @Override
  public void copy(CellReader stored) {
    withRoom().rows().copy(stored);
  }

  private BaseFile withRoom() {
    if (open != null && open.isFull()) {
      finish();
    }
    if (open == null) {
      Allowance.current().checkFiles(files++, maker.layout().names().size());
      open = maker.newGroup(partition);
    }
    return open;
  }

  @Override
  public void finish() {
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
