package io.lakeferry.cli.plan;

import io.lakeferry.cli.config.PipelineConfig;
import io.lakeferry.common.TableException;
import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.config.Problem;
import io.lakeferry.common.config.Settings;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.tls.TlsAdvice;
import io.lakeferry.sink.iceberg.IcebergSettings;
import io.lakeferry.sink.iceberg.catalog.CatalogCheck;
import io.lakeferry.source.DatabaseKind;
import io.lakeferry.source.SourceSettings;
import io.lakeferry.source.column.ColumnValidation;
import io.lakeferry.source.column.Projection;
import io.lakeferry.source.database.ChunkSource;
import io.lakeferry.source.database.Database;
import io.lakeferry.source.database.Selection;
import io.lakeferry.source.database.ShapeChangedException;
import io.lakeferry.source.database.TableShape;
import io.lakeferry.source.database.TableStatus;
import io.lakeferry.source.database.UnavailableException;
import io.lakeferry.source.load.LoadOrder;
import io.lakeferry.source.offset.Offsets;
import io.lakeferry.source.run.TableTopics;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;

/** Looks at the selected tables as a load would, with queries that change nothing. */
final class Survey {
  private final PipelineConfig config;
  private final TableTopics topics;
  private final List<TablePlan> tables = new ArrayList<>();
  private final Set<String> problems = new LinkedHashSet<>();
  private final List<String> warnings = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  /**
   * Asks the database.
   *
   * @throws UnavailableException if it cannot be asked
   */
  Survey(PipelineConfig config) {
    this.config = config;
    // These are the names of a first start. A running pipeline's are in its offsets.
    this.topics = new TableTopics(config.sourceSettings(), new Offsets(any -> Map.of()));
    Map<String, String> source = new HashMap<>(config.source().config());
    // Under isolate, validation would keep quiet about the tables that it refuses.
    source.put(SourceSettings.TABLE_ERROR_MODE, "fail");
    config.sourceSettings().envelopes().problems().forEach(this::report);
    survey(source);
    config
        .sink()
        .filter(sink -> sink.kind().spec().equals(IcebergSettings.SPEC))
        .flatMap(sink -> CatalogCheck.tlsProblem(new IcebergSettings(sink.settings()).catalog()))
        .ifPresent(this::report);
  }

  private void survey(Map<String, String> source) {
    DatabaseKind kind = config.source().kind();
    Settings settings = kind.spec().parse(source);
    try (Database database = kind.open().apply(settings)) {
      List<Problem> found = database.validate();
      found.forEach(this::report);
      if (found.stream().map(Problem::message).anyMatch(TlsAdvice::isRefusal)) {
        // To go on would mean giving the password to a server that may be anyone's.
        notes.add(
            "No table was checked, as the server is not verified. Add one of the two lines, and plan again.");
        return;
      }
      List<TableStatus> selected = list(database);
      topics.select(selected.stream().map(TableStatus::id).toList());
      problems.addAll(
          LakeNameClashes.among(config, selected.stream().map(TableStatus::id).toList()));
      ColumnValidation.problems(database, settings).forEach(this::report);
      for (TableStatus status : selected) {
        if (status instanceof TableStatus.Usable usable) {
          examine(database, usable.id(), usable.shape());
        } else if (status instanceof TableStatus.Refused refused) {
          report(refused.reason());
        }
      }
      warnings.addAll(database.warnings());
    }
  }

  private List<TableStatus> list(Database database) {
    try {
      return database.catalog().list();
    } catch (UnavailableException | ConnectException e) {
      // Validation has the better words for a failed login.
      throw new UnavailableException(
          problems.isEmpty() ? String.valueOf(e.getMessage()) : String.join("\n", problems), e);
    }
  }

  private void examine(Database database, TableId table, TableShape shape) {
    SourceSettings source = config.sourceSettings();
    ChunkSource chunks = database.chunks();
    try {
      Selection selection = source.passes().selection(table);
      LoadOrder.Pass first = new LoadOrder.Pass(selection, false, source.passes().mostPages(table));
      ChunkPlan plan = Offsets.storable(new LoadOrder("", table, 0, shape, first).plan(database));
      // This comes second, so that a mask that is refused hides no fault of the key.
      Projection projection = source.columns().projection(table, shape);
      Sampler.Rows read =
          new Sampler(database.passes(), table, shape, selection, projection).read(plan);
      Sample sample =
          new Sample(
              table,
              read.blocks(),
              source.pageSize(table),
              config.sinkSettings().shape(table).partitionBy());
      long rows =
          read.whole() ? sample.rows() : Math.max(sample.rows(), chunks.estimateRows(table, shape));
      if (selection.mostRows() > 0) {
        rows = Math.min(rows, selection.mostRows());
      }
      if (!read.whole() && !selection.interval().isEmpty()) {
        notes.add(
            "The sizes of " + table + " are the whole table's, of which its interval is a part.");
      }
      Forecast forecast =
          new Forecast(config, table, topics.of(table), projection.schema(), plan, rows, sample);
      tables.add(forecast.plan());
      forecast.problem().ifPresent(problems::add);
      warnings.addAll(forecast.warnings());
    } catch (TableException e) {
      report(String.valueOf(e.getMessage()));
    } catch (ShapeChangedException e) {
      // A matrix in the sample has the same effect as DDL: its column is text from now on.
      if (database.catalog().describe(table).orElse(null) instanceof TableStatus.Usable now
          && !now.shape().equals(shape)) {
        examine(database, table, now.shape());
      } else {
        problems.add("Table " + table + " was altered while it was read. Plan again.");
      }
    }
  }

  private void report(Problem problem) {
    problems.add(problem.toString());
  }

  /** Validation may have said it already. */
  private void report(String problem) {
    if (problems.stream().noneMatch(known -> known.contains(problem))) {
      problems.add(problem);
    }
  }

  List<String> topics() {
    return tables.stream().map(TablePlan::topic).toList();
  }

  Plan plan(Machine machine, BrokerLimits broker) {
    TopicRetention retention = new TopicRetention(config.source().settings(), broker);
    List<String> allWarnings = new ArrayList<>(warnings);
    tables.forEach(table -> allWarnings.addAll(retention.warnings(table)));
    List<String> allNotes = new ArrayList<>(notes);
    if (config.sink().isEmpty()) {
      allNotes.add("No sink config was given, so files are counted with a sink's defaults.");
    }
    if (!tables.stream().allMatch(retention::known)) {
      allNotes.add("The broker's own retention was not checked. Add --bootstrap-server for that.");
    }
    return new Plan(
        tables,
        machine,
        new Advisor(config, machine).recommend(tables),
        List.copyOf(problems),
        allWarnings,
        allNotes);
  }
}
