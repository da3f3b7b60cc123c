package io.lakeferry.sink.hudi;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.ChangeCodec;
import io.lakeferry.common.row.RowKey;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.sink.lake.NewestRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Applies one set of net changes to the rows at hand. A key that stays in its partition keeps its
 * file group.
 */
final class Merge {
  private final TableContext table;
  private final FileGroups groups;
  private final Layout layout;
  private final NetChanges changes;
  private final TableSchema schema;
  private final Map<RowKey, Integer> removals;
  private final List<Field> identity;
  private final Map<RowKey, List<Place>> removed = new HashMap<>();

  private final PendingChanges pending;

  private record Place(Piece piece, int position) {}

  Merge(TableContext table, FileGroups groups, Layout layout, NetChanges changes) {
    this.table = table;
    this.groups = groups;
    this.layout = layout;
    this.changes = changes;
    this.pending = groups.pending();
    this.schema = pending.expect(changes.schema());
    this.removals = changes.removals();
    this.identity = Arrays.stream(changes.identity()).mapToObj(layout.fields(schema)::get).toList();
  }

  void run() {
    groups.find(identity, removals.keySet(), this::noteRemoval);
    Map<RowKey, FileGroup> updated = new HashMap<>();
    ChangeCodec codec = new ChangeCodec(schema);
    PartitionPaths paths = new PartitionPaths(table, layout, schema);
    CellWriter cells = new CellWriter();
    changes.forEachRow(
        this::readOldRows,
        row -> {
          RowKey key = schema.keyless() || removed.isEmpty() ? null : codec.keyOf(row);
          cells.writeRow(schema, row);
          String partition = paths.of(cells);
          // A log keeps one row for each record key, so any further row with that key is an insert.
          FileGroup group =
              key == null || updated.containsKey(key) ? null : groupOf(key, partition);
          if (key != null && group != null) {
            updated.put(key, group);
          }
          pending.addRow(schema, cells, partition, group);
          cells.clear();
        });
    if (schema.keyless()) {
      deleteByStoredKeys();
    } else {
      deleteByKeys(updated);
    }
    removed
        .values()
        .forEach(places -> places.forEach(place -> groups.delete(place.piece, place.position)));
    pending.seal();
  }

  private boolean noteRemoval(RowKey key, Piece piece, int position) {
    int wanted = removals.getOrDefault(key, 0);
    List<Place> places = removed.computeIfAbsent(key, any -> new ArrayList<>(1));
    if (places.size() < wanted) {
      places.add(new Place(piece, position));
    }
    return places.size() < wanted;
  }

  private @Nullable FileGroup groupOf(RowKey key, String partition) {
    List<Place> places = removed.getOrDefault(key, List.of());
    FileGroup group = places.isEmpty() ? null : places.get(0).piece.group();
    return group != null && group.slice().partition().equals(partition) ? group : null;
  }

  private void readOldRows(Set<RowKey> keys, BiConsumer<RowKey, @Nullable Object[]> found) {
    Map<RowKey, Place> oldRows = new HashMap<>();
    NewestRows<Piece> rows = new NewestRows<>(changes);
    groups.find(identity, keys, rows::offer);
    rows.pick(
        (piece, positions, cells) ->
            piece.read(rows.columns(layout.fields(schema)), positions, cells::accept),
        (key, piece, position) -> oldRows.put(key, new Place(piece, position)));
    read(
        oldRows,
        layout.fields(schema),
        (key, cells) ->
            found.accept(key, NetChanges.OldRows.decode(schema, cells, table::needsReload)));
  }

  private static <T> void read(
      Map<T, Place> places, List<Field> fields, BiConsumer<T, CellReader> rows) {
    Map<Piece, Map<Integer, T>> byPiece = new LinkedHashMap<>();
    places.forEach(
        (label, place) ->
            byPiece
                .computeIfAbsent(place.piece, any -> new HashMap<>())
                .put(place.position, label));
    byPiece.forEach(
        (piece, labels) -> {
          RoaringBitmap positions = new RoaringBitmap();
          labels.keySet().forEach(positions::add);
          piece.read(
              fields,
              positions,
              (position, cells) ->
                  rows.accept(
                      requireNonNull(labels.get(position)),
                      new CellReader(cells.buffer(), 0, cells.size())));
        });
  }

  private void deleteByKeys(Map<RowKey, FileGroup> updated) {
    RecordKeys keys = new RecordKeys(layout);
    removed.forEach(
        (key, places) -> {
          Set<FileGroup> seen = new HashSet<>();
          for (Place place : places) {
            FileGroup group = place.piece.group();
            if (group != null && !seen.add(group)) {
              group.ruleOutLog();
            }
            if (group != null && !group.equals(updated.get(key))) {
              pending.addDelete(keys.ofKey(key), group);
            }
          }
        });
  }

  /** A keyless row's record key cannot be derived from its cells. */
  private void deleteByStoredKeys() {
    Map<Place, Place> stored =
        removed.values().stream()
            .flatMap(List::stream)
            .filter(place -> place.piece instanceof StoredPiece)
            .collect(Collectors.toMap(place -> place, place -> place));
    read(
        stored,
        List.of(Layout.RECORD_KEY),
        (place, cells) ->
            pending.addDelete(
                (String) requireNonNull(cells.readCell(LakeType.STRING)),
                requireNonNull(place.piece.group())));
  }
}
