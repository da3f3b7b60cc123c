package io.lakeferry.source.mysql.log;

import io.lakeferry.common.model.TableId;
import io.lakeferry.source.database.LogEvent;
import io.lakeferry.source.mysql.MySqlSettings;
import io.lakeferry.source.mysql.log.ddl.Effect;
import io.lakeferry.source.mysql.log.ddl.Query;
import io.lakeferry.source.mysql.log.ddl.Statements;
import io.lakeferry.source.mysql.log.ddl.TableDefinition;
import io.lakeferry.source.mysql.log.row.Bytes;
import io.lakeferry.source.mysql.log.row.Charsets;
import io.lakeferry.source.mysql.log.row.RowDecoder;
import io.lakeferry.source.mysql.log.row.RowsKind;
import io.lakeferry.source.mysql.log.row.TableMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.connect.errors.ConnectException;

/** Turns a transaction's rows and statements into events of the selected tables. */
final class Tables {
  private final MySqlSettings settings;
  private final SchemaHistory history;
  private final Charsets charsets;
  private final boolean mariaDb;
  private final boolean ignoreCase;
  private final Map<TableId, Boolean> selected = new HashMap<>();
  private final Map<TableId, RowDecoder> decoders = new HashMap<>();

  // These three are about the open transaction.
  private final Map<Long, RowDecoder> mapped = new HashMap<>();
  private final Set<TableId> touched = new LinkedHashSet<>();
  private final Map<TableId, Optional<TableDefinition>> altered = new LinkedHashMap<>();

  Tables(
      MySqlSettings settings,
      SchemaHistory history,
      Charsets charsets,
      boolean mariaDb,
      boolean ignoreCase) {
    this.settings = settings;
    this.history = history;
    this.charsets = charsets;
    this.mariaDb = mariaDb;
    this.ignoreCase = ignoreCase;
  }

  SchemaHistory history() {
    return history;
  }

  boolean selects(TableId table) {
    return selected.computeIfAbsent(table, settings::selects);
  }

  /** The order is that at which the transaction starts. */
  void accept(BinlogEvent event, long order, Consumer<LogEvent> out) {
    switch (event.type()) {
      case BinlogEvent.TABLE_MAP -> map(TableMap.read(event.body()), order, out);
      case BinlogEvent.QUERY, BinlogEvent.COMPRESSED_QUERY, BinlogEvent.LOAD_QUERY ->
          statement(query(event), order, out);
      default -> {
        RowsKind kind = RowsKind.of(event.type());
        if (kind == null) {
          throw new ConnectException(
              "The binlog has an event of type %d, which this release cannot read. Upgrade Lakeferry."
                  .formatted(event.type()));
        }
        Bytes body = event.body();
        RowDecoder decoder = mapped.get(body.little(6));
        if (decoder != null) {
          touched.add(decoder.table());
          decoder.read(kind, body, out);
        }
      }
    }
  }

  Query query(BinlogEvent event) {
    return Query.read(
        event.body(),
        event.type() == BinlogEvent.LOAD_QUERY,
        event.type() == BinlogEvent.COMPRESSED_QUERY,
        mariaDb,
        charsets);
  }

  private void map(TableMap map, long order, Consumer<LogEvent> out) {
    mapped.remove(map.number());
    if (!selects(map.table())) {
      return;
    }
    TableDefinition definition = history.at(map.table(), order);
    TableId table = definition == null ? resolve(map.table()) : map.table();
    definition = altered.containsKey(table) ? null : history.at(table, order);
    if (definition == null) {
      out.accept(
          new LogEvent.Unreadable(
              table, "the schema history lacks the columns of its rows in the binlog", true));
      return;
    }
    RowDecoder decoder = decoders.get(table);
    if (decoder == null || !decoder.fits(definition, map)) {
      decoder = new RowDecoder(table, definition, map, settings.source(), charsets, mariaDb);
      decoders.put(table, decoder);
    }
    mapped.put(map.number(), decoder);
  }

  private void statement(Query query, long order, Consumer<LogEvent> out) {
    if (query.sql().startsWith("ROLLBACK TO")) {
      undo(out);
      return;
    }
    Set<TableId> known = history.tables();
    for (Effect effect :
        new Statements(query, known, table -> history.at(resolve(table), order)).effects()) {
      TableId table = resolve(effect.table());
      if (effect.redefines() && (selects(table) || known.contains(table))) {
        altered.put(table, Optional.ofNullable(effect.definition()));
      }
      if (selects(table)) {
        effect.event(table).ifPresent(out);
      }
    }
  }

  private TableId resolve(TableId written) {
    return !ignoreCase
        ? written
        : history.tables().stream()
            .filter(table -> table.toString().equalsIgnoreCase(written.toString()))
            .findFirst()
            .orElse(written);
  }

  /** The binlog keeps undone rows only beside changes to a table that has no transactions. */
  void undo(Consumer<LogEvent> out) {
    touched.forEach(
        table ->
            out.accept(
                new LogEvent.Unreadable(
                    table, "the binlog has rows of it that were rolled back", true)));
    touched.clear();
  }

  void reloadAll(String reason, Consumer<LogEvent> out) {
    history.tables().stream()
        .filter(this::selects)
        .forEach(table -> out.accept(new LogEvent.Unreadable(table, reason, true)));
  }

  void commit(long order) {
    altered.forEach((table, definition) -> history.altered(table, order, definition.orElse(null)));
    if (!altered.isEmpty()) {
      decoders.keySet().removeAll(altered.keySet());
    }
    if (selected.size() > 100_000) {
      selected.clear();
    }
    altered.clear();
    mapped.clear();
    touched.clear();
  }
}
