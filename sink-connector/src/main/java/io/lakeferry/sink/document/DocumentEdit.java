package io.lakeferry.sink.document;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.RowGroup;
import io.lakeferry.sink.lake.Appender;
import io.lakeferry.sink.lake.EditGuard;
import io.lakeferry.sink.lake.EditRows;
import io.lakeferry.sink.lake.LakeErrors;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.PreparedCommit;
import io.lakeferry.sink.lake.Progress;
import io.lakeferry.sink.lake.RecordProgress;
import io.lakeferry.sink.lake.TableEdit;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A document edit gives the lake's edit a column for each new field before the first row that has
 * it.
 *
 * <p>A fraction for a long column waits among its row's leftovers until the commit, which writes
 * the table again with a double column. So the writers of a load never stop for each other, and an
 * edit copies the table at most once, however many columns need it.
 */
final class DocumentEdit implements TableEdit {
  private static final Logger LOG = LoggerFactory.getLogger(DocumentEdit.class);

  private final TableId table;
  private final FieldColumns columns;
  private final LeftoverReporter reporter;
  private final EditGuard guard;
  private final EditLeftovers leftovers;

  /** Whether the table is known to be made of records that come with their leftovers as text. */
  private final boolean ofRecords;

  private volatile TableEdit lake;
  private volatile boolean mayLoseHistory;

  /** The note is that of the version which the edit builds on, if there is one and it has any. */
  DocumentEdit(
      TableId table,
      TableEdit lake,
      FieldColumns columns,
      @Nullable DocumentNote note,
      LeftoverReporter reporter) {
    this.table = table;
    this.guard = new EditGuard(table.toString());
    this.lake = lake;
    this.columns = columns;
    this.reporter = reporter;
    this.ofRecords = note != null && note.documents().isEmpty();
    this.leftovers = new EditLeftovers(note == null ? LeftoverCounts.NONE : note.counts());
    columns.keepLong(column -> this.lake.rows().isPartitionedBy(column));
  }

  @Override
  public Appender appender() {
    return new SpreadAppender();
  }

  /** Appenders call this side by side. */
  private synchronized void makeRoom(TableSchema spread) {
    lake.evolve(spread);
  }

  @Override
  public void evolve(TableSchema schema) {
    TableSchema spread = columns.adopt(schema);
    makeRoom(ofRecords ? new NumberMover(spread, LeftoverParser.ofRecords(lake)).schema() : spread);
  }

  @Override
  public void dropColumns(List<String> dropped) {
    if (dropped.stream().anyMatch(columns.leftoverParser().restColumns()::contains)) {
      leftovers.forgetCounts();
    }
    lake.dropColumns(columns.forget(dropped));
  }

  @Override
  public List<String> columnNames() {
    return lake.columnNames();
  }

  @Override
  public Optional<String> note() {
    return lake.note();
  }

  @Override
  public void setNote(String note) {
    throw new UnsupportedOperationException("The note holds the columns of the documents");
  }

  @Override
  public EditRows rows() {
    return lake.rows();
  }

  @Override
  public void allowLossOfHistory() {
    mayLoseHistory = true;
    lake.allowLossOfHistory();
  }

  @Override
  public void truncate() {
    lake.truncate();
    leftovers.clear();
  }

  @Override
  public void merge(NetChanges changes) {
    TableSchema schema = changes.schema();
    columns.adopt(schema);
    if (FieldColumns.hasDocuments(schema)) {
      guard.step(
          () -> mergeCounting(new SpreadChanges(changes, new DocumentSpreader(schema, columns))));
    } else if (ofRecords) {
      NumberMover mover = new NumberMover(schema, LeftoverParser.ofRecords(lake));
      guard.step(
          () -> mergeCounting(mover.widens() ? new WidenedChanges(changes, mover) : changes));
    } else if (columns.hasDocuments()) {
      // The source has dropped its documents, and older rows still have their leftovers.
      guard.step(() -> mergeCounting(changes));
    } else {
      lake.merge(changes);
    }
  }

  private void mergeCounting(NetChanges changes) {
    lake.evolve(changes.schema());
    lake.merge(leftovers.counting(changes, leftoverParser(), lake.rows()));
  }

  private LeftoverParser leftoverParser() {
    return columns.hasDocuments() ? columns.leftoverParser() : LeftoverParser.ofRecords(lake);
  }

  /** Whether the table may have leftovers that no commit has counted or looked through. */
  boolean needsSurvey(Progress progress) {
    return leftovers.isUncounted() || (!ofRecords && hasRecordLeftovers(progress));
  }

  LeftoverCounts counts() {
    return leftovers.tally().counts();
  }

  private boolean hasRecordLeftovers(Progress progress) {
    return progress instanceof RecordProgress records
        && records.topic().schemaless()
        && !columns.hasDocuments()
        && records
            .topic()
            .schema()
            .columns()
            .contains(new Column(FieldColumn.REST, LakeType.STRING, true))
        && lake.columnNames().contains(FieldColumn.REST);
  }

  @Override
  public PreparedCommit prepare(Progress next) {
    guard.check();
    if (columns.hasDocuments() || ofRecords || hasRecordLeftovers(next)) {
      return guard.call(() -> prepareWithLeftovers(next));
    }
    return lake.prepare(next).andThen(() -> reporter.show(LeftoverCounts.NONE));
  }

  private PreparedCommit prepareWithLeftovers(Progress next) {
    LeftoverParser parser = leftoverParser();
    boolean surveyed = needsSurvey(next);
    LeftoverTally tally = surveyed ? EditLeftovers.survey(parser, lake.rows()) : leftovers.tally();
    Set<String> widened = new HashSet<>(tally.needDouble());
    List<String> partitioning = widened.stream().filter(lake.rows()::isPartitionedBy).toList();
    partitioning.forEach(widened::remove);
    boolean rewrites = !widened.isEmpty() || (surveyed && tally.sawMovable());
    LeftoverCounts counts = rewrites ? rewrite(parser, widened) : tally.counts();
    lake.setNote(columns.note(widened, counts).toJson());
    return lake.prepare(next).andThen(() -> report(widened, partitioning, counts));
  }

  private void report(Set<String> widened, List<String> partitioning, LeftoverCounts counts) {
    // The fractions that only waited among the leftovers are no misfits.
    Map<String, Long> added = new HashMap<>(leftovers.tally().added());
    added.keySet().removeAll(widened);
    for (Map.Entry<String, Long> left : counts.byColumn().entrySet()) {
      if (widened.contains(left.getKey())) {
        added.put(left.getKey(), left.getValue());
      }
    }
    partitioning.forEach(reporter::staysLong);
    reporter.add(added);
    reporter.show(counts);
  }

  private LeftoverCounts rewrite(LeftoverParser parser, Set<String> widened) {
    LOG.info(
        "Writing table {} again, to put its numbers into their columns. These become double: {}",
        table,
        widened);
    TableRewrite rewrite = new TableRewrite(lake.rows(), parser.widening(widened));
    TableEdit copied = lake;
    lake = rewrite.run();
    copied.close();
    if (mayLoseHistory) {
      lake.allowLossOfHistory();
    }
    return rewrite.counts();
  }

  @Override
  public void close() {
    lake.close();
  }

  /** This appender spreads the documents of a load, and makes room for their new columns. */
  private final class SpreadAppender implements Appender {
    private final Appender target = lake.appender();
    private @Nullable DocumentSpreader spreader;

    @Override
    public void append(ColumnBatch rows) {
      if (spreader == null && !FieldColumns.hasDocuments(rows.schema())) {
        target.append(rows);
      } else {
        guard.step(() -> appendDocuments(rows));
      }
    }

    @Override
    public void append(RowGroup rows) {
      if (spreader == null && !FieldColumns.hasDocuments(rows.schema())) {
        target.append(rows);
        return;
      }
      guard.step(
          () -> {
            DocumentSpreader known = spreaderOf(rows.schema());
            catchUp(known);
            // A sink that cannot copy the spread group decodes it, with a cell for every column.
            long cells = (long) Collections.max(rows.batchRows()) * known.schema().columns().size();
            (cells <= ColumnBatch.MAX_CELLS ? known.spread(rows) : Optional.<RowGroup>empty())
                .ifPresentOrElse(target::append, () -> rows.forEachBatch(this::appendDocuments));
          });
    }

    private DocumentSpreader spreaderOf(TableSchema source) {
      if (spreader == null) {
        spreader = new DocumentSpreader(source, columns, this::count);
      } else if (!spreader.source().equals(source)) {
        throw LakeErrors.loadSchemasDiffer();
      }
      return spreader;
    }

    private void catchUp(DocumentSpreader known) {
      if (known.catchUp()) {
        makeRoom(known.schema());
      }
    }

    private void appendDocuments(ColumnBatch rows) {
      DocumentSpreader known = spreaderOf(rows.schema());
      known.learn(rows);
      catchUp(known);
      // Sparse documents grow many times over, as each column that they lack takes a cell.
      int step = Math.max(1, ColumnBatch.MAX_CELLS / known.schema().columns().size());
      for (int from = 0; from < rows.size(); from += step) {
        target.append(known.spread(rows.slice(from, Math.min(rows.size(), from + step))));
      }
    }

    private void count(String restColumn, String json) {
      leftovers.tally().add(columns.leftoverParser(), restColumn, json);
    }

    @Override
    public void close() {
      target.close();
    }
  }
}
