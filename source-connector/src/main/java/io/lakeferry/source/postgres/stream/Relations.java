package io.lakeferry.source.postgres.stream;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.SourceSettings;
import io.lakeferry.source.database.ValueNotes;
import io.lakeferry.source.postgres.types.PgType;
import io.lakeferry.source.postgres.types.PgTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The selected tables that the log has described, by the OID with which changes name them. */
final class Relations {

  private final SourceSettings settings;
  private final Predicate<TableId> filter;
  private final PgTypes types;
  private final Map<Integer, Relation> selected = new HashMap<>();

  Relations(SourceSettings settings, Predicate<TableId> filter, PgTypes types) {
    this.settings = settings;
    this.filter = filter;
    this.types = types;
  }

  /** Null for a table that is not selected. */
  @Nullable Relation selected(int oid) {
    return selected.get(oid);
  }

  void define(int oid, TableId table, List<Relation.Attribute> attributes) {
    Relation previous = selected.remove(oid);
    if (filter.test(table)) {
      selected.put(oid, map(table, attributes, previous == null ? List.of() : previous.layout()));
    }
  }

  private Relation map(TableId table, List<Relation.Attribute> attributes, List<Column> previous) {
    Map<String, LakeType> hints = settings.typeHints(table);
    List<Column> layout = new ArrayList<>();
    List<PgType> columnTypes = new ArrayList<>();
    List<ValueNotes> columnNotes = new ArrayList<>();
    for (Relation.Attribute attribute : attributes) {
      String name = attribute.name();
      PgType type;
      try {
        type = types.resolve(attribute.typeOid(), attribute.typmod(), hints.get(name));
      } catch (IllegalArgumentException e) {
        String reason =
            "Cannot mirror column %s of table %s. %s".formatted(name, table, e.getMessage());
        return new Relation(table, List.of(), List.of(), List.of(), reason);
      }
      layout.add(new Column(name, type.lakeType(), true));
      columnTypes.add(type);
      columnNotes.add(settings.altered().notes(table, name));
    }
    // The server describes a table anew after a mere ANALYZE.
    return new Relation(
        table,
        layout.equals(previous) ? previous : List.copyOf(layout),
        columnTypes,
        columnNotes,
        null);
  }
}
