package io.lakeferry.source.table;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.source.column.ColumnRulesFingerprint;
import io.lakeferry.source.column.ColumnSettings;
import io.lakeferry.source.column.ColumnValidation;
import io.lakeferry.source.column.RowProjection;
import io.lakeferry.source.database.CatalogEvidence;
import io.lakeferry.source.database.ResumePoint;
import io.lakeferry.source.database.RowAudit;
import io.lakeferry.source.database.ShapeChangedException;
import io.lakeferry.source.database.SourceColumn;
import io.lakeferry.source.database.TableShape;
import io.lakeferry.source.database.TableStatus;
import io.lakeferry.source.offset.StoredOffsets;
import io.lakeferry.source.offset.TableBaseline;
import io.lakeferry.source.task.TaskContext;
import io.lakeferry.source.task.TaskRun;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one table's {@link TableBaseline}. It compares readings of the catalog with it, lets it
 * evolve where the lake can follow, and stores each new one in the offsets.
 */
public final class BaselineKeeper {
  private final TaskContext context;
  private final TaskRun run;
  private final TableId table;
  private @Nullable TableBaseline current;
  private @Nullable RowAudit audit;

  /** The baselines that are stored, as far as this run knows. */
  private final NavigableSet<Long> storedIds = new TreeSet<>();

  BaselineKeeper(TaskContext context, TaskRun run, TableId table, @Nullable TableBaseline stored) {
    this.context = context;
    this.run = run;
    this.table = table;
    this.current = stored;
    if (stored != null) {
      storedIds.addAll(stored.earlierIds());
      storedIds.add(stored.id());
      stored.shape().columns().stream()
          .filter(column -> column.family().startsWith(SourceColumn.TEXT_FALLBACK))
          .forEach(
              column -> context.database().catalog().keepAsText(table, column.column().name()));
    }
  }

  public TableBaseline current() {
    return requireNonNull(current, "no load has begun");
  }

  public boolean exists() {
    return current != null;
  }

  /** The id for the stream's offset, or 0. */
  long currentId() {
    return current == null ? 0 : current.id();
  }

  boolean hasOutdated() {
    return storedIds.size() > 2;
  }

  /**
   * Deletes the baselines that are older than the one which the stored offset names. The last of
   * them stays, since a replaced task may yet store an offset that names it.
   */
  void deleteBefore(long namedId) {
    NavigableSet<Long> older = storedIds.headSet(namedId, false);
    while (older.size() > 1) {
      context.store(StoredOffsets.ofDeletedBaseline(table, requireNonNull(older.pollFirst())));
    }
  }

  /** For a table that is retired. It is loaded anew if it comes back. */
  void deleteAll() {
    storedIds.forEach(id -> context.store(StoredOffsets.ofDeletedBaseline(table, id)));
    storedIds.clear();
  }

  /** The checks for the log's rows, which from now on are routed to this table. */
  public RowAudit audit() {
    if (audit == null) {
      audit = context.database().audit().follow(table, current().shape(), current().evidence());
    }
    return audit;
  }

  /** Drops the provisos that the log has confirmed by this position. */
  public void settleAt(ResumePoint position) {
    TableBaseline old = current();
    CatalogEvidence known = old.evidence();
    String left = known.provisos().isEmpty() ? "" : audit().provisosAt(position);
    if (!left.equals(known.provisos())) {
      store(old.with(known.withProvisos(left)));
    }
  }

  /**
   * Whether full.refresh has a value that no load has answered. Removing a value asks for nothing.
   */
  public boolean refreshAsked() {
    List<String> tokens = context.settings().refreshTokens(table);
    List<String> answered = current().refreshTokens();
    if (!current().answers(tokens)) {
      return true;
    }
    if (!tokens.equals(answered)) {
      store(current().withRefreshTokens(tokens));
    }
    return false;
  }

  /** Whether the masks, exclusions, reflection and nesting are those under which it was sent. */
  public boolean suitsSettings() {
    return current().suits(columns(), table);
  }

  /** What is sent of rows in the current shape. */
  public RowProjection projection() {
    return projection(current().shape().schema());
  }

  /** What is sent of rows with these columns. */
  public RowProjection projection(TableSchema logged) {
    return columns().projection(table, current().shape(), logged);
  }

  private ColumnSettings columns() {
    return context.columns();
  }

  /**
   * Checks a shape that is to take the current one's place.
   *
   * @throws TableException if the column settings do not suit it, or it uncovers a hidden column
   */
  public void admit(TableShape shape) {
    if (current == null) {
      ColumnValidation.checkNew(columns(), table, shape, context.database().catalog());
    } else {
      columns().projection(table, shape);
      current.imprint().checkStillHidden(columns(), table, current.shape(), shape);
    }
    ColumnValidation.checkExposure(columns(), table, shape, context.database().catalog());
  }

  /** Remembers the new names that the log has given to hidden columns. */
  public void followRenames(Map<String, String> newNames) {
    TableBaseline old = current;
    if (old != null && !old.imprint().renamed(newNames).equals(old.imprint())) {
      store(old.with(old.imprint().renamed(newNames)));
    }
  }

  /** Whether starting over from this reading would only repeat the current baseline. */
  public boolean wouldRepeat(TableStatus.Usable now) {
    return current != null
        && current.shape().equals(now.shape())
        && current.dropped().isEmpty()
        && covers(now)
        && suitsSettings();
  }

  /** For a load that makes the lake table anew, with exactly its own columns. */
  public void startOver(TableStatus.Usable loaded) {
    startOver(loaded, List.of());
  }

  /** For a load that is merged into the lake table, which so keeps what nobody calls dropped. */
  public void startOverOnTop(TableStatus.Usable loaded) {
    startOver(
        loaded,
        current == null ? List.of() : ShapeChange.unannouncedDrops(current, loaded.shape()));
  }

  private void startOver(TableStatus.Usable loaded, List<String> unannounced) {
    store(
        new TableBaseline(
            0,
            loaded.shape(),
            loaded.logged().orElseThrow(),
            List.of(),
            context.settings().refreshTokens(table),
            ColumnRulesFingerprint.of(columns(), table, loaded.shape(), List.of()),
            loaded.evidence(),
            unannounced,
            List.of()));
  }

  /** Notes that these drops are on their way, ahead of any offset that names the new baseline. */
  void announced(List<String> columns) {
    List<String> left = new ArrayList<>(current().unannounced());
    left.removeAll(columns);
    store(current().withUnannounced(left));
  }

  /** Whether a reading of the catalog holds nothing new. */
  public boolean covers(TableStatus status) {
    return status instanceof TableStatus.Usable usable
        && usable.logged().equals(Optional.of(current().logged()))
        && usable.evidence().versions().equals(current().evidence().versions())
        && asEvolved(usable.shape(), Set.of()).equals(current().shape());
  }

  /**
   * Takes a new reading as the baseline, unless only a load can make the lake right.
   *
   * @throws TableException if the column settings do not suit the new shape
   */
  public ShapeChange advanceTo(TableStatus.Usable now) {
    TableBaseline old = current();
    if (covers(now)) {
      // There is nothing to store, but a later review proves more from a later reading.
      current = old.with(now.evidence().withProvisos(old.evidence().provisos()));
      return ShapeChange.NONE;
    }
    ShapeChange change =
        ShapeChange.between(old, now, context.database().catalog(), renamesLogged());
    if (change.needsLoad()) {
      // Such a change meets the column settings when its load begins.
      return change;
    }
    admit(now.shape());
    Optional<String> reworked =
        ColumnRulesFingerprint.reworked(columns(), table, old.shape(), now.shape());
    if (reworked.isPresent()) {
      return ShapeChange.reload("masked or spread column " + reworked.get() + " changed");
    }
    try {
      CatalogEvidence evidence =
          context.database().audit().review(old.shape(), old.evidence(), now);
      evolve(now.shape(), Set.of(), evidence);
      return change;
    } catch (ShapeChangedException doubt) {
      return ShapeChange.reload(String.valueOf(doubt.getMessage()));
    }
  }

  private boolean renamesLogged() {
    return context.settings().passes().followsLog() && context.database().log().showsRenames();
  }

  /** Lets the named columns be NULL. */
  public void loosen(Set<String> columns) {
    evolve(current().shape(), columns, current().evidence());
  }

  private void evolve(TableShape shape, Set<String> nowOptional, CatalogEvidence evidence) {
    TableBaseline old = current();
    List<Column> dropped = new ArrayList<>(old.dropped());
    List<String> unannounced = new ArrayList<>(old.unannounced());
    for (Column column : old.shape().schema().columns()) {
      if (shape.column(column.name()).isEmpty()) {
        dropped.add(new Column(column.name(), column.type(), true));
        unannounced.add(column.name());
      }
    }
    TableShape evolved = asEvolved(shape, nowOptional);
    store(
        new TableBaseline(
            0,
            evolved,
            old.logged(),
            dropped,
            old.refreshTokens(),
            ColumnRulesFingerprint.of(columns(), table, evolved, dropped),
            evidence,
            unannounced,
            List.of()));
  }

  /** Until the next load a column is required only if it always was, since old rows may be NULL. */
  private TableShape asEvolved(TableShape shape, Set<String> nowOptional) {
    Set<String> required = new HashSet<>();
    current().shape().columns().stream()
        .map(SourceColumn::column)
        .filter(c -> !c.optional())
        .forEach(c -> required.add(c.name()));
    required.removeAll(nowOptional);
    return shape.withOptional(name -> !required.contains(name));
  }

  /** Gives the baseline an id, and stores it beside the earlier ones. */
  private void store(TableBaseline next) {
    long id = run.nextId();
    // An audit may be in the middle of a transaction, and goes on while its evidence does.
    if (current == null || !current.evidence().equals(next.evidence())) {
      audit = null;
    }
    current = next.withId(id, List.copyOf(storedIds));
    storedIds.add(id);
    context.store(StoredOffsets.ofBaseline(table, current));
  }
}
