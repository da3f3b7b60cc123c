package io.lakeferry.cli.verify;

import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.document.StoredLeftovers;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads a table and its mirror: whole, or only where some suspects can be. */
record Sides(SourceTable source, Mirror mirror) {
  void scanSource(Mirror.Pinned pinned, IntPredicate chunks, Ledger.Entries entries) {
    TableSchema schema = source.schema(pinned.version());
    source.read(
        pinned.version(),
        chunks,
        chunk -> {
          RowHasher hasher = new RowHasher(schema);
          return row -> entries.add(hasher.key(row), hasher.row(row), 0, chunk);
        });
  }

  /** Returns how many values of those rows are leftovers instead of in each column. */
  Map<String, Long> scanLake(Mirror.Pinned pinned, IntPredicate parts, Ledger.Entries entries) {
    TableSchema schema = source.schema(pinned.version());
    RowHasher hasher = new RowHasher(schema);
    StoredLeftovers leftovers = pinned.leftovers(schema);
    mirror.read(
        pinned,
        schema,
        parts,
        (row, stamp, place) -> {
          leftovers.count(row);
          entries.add(hasher.key(row), hasher.row(row), stamp, place);
        });
    return leftovers.counts();
  }

  /** Only the database could say which chunk a key belongs to, if no chunk had it. */
  void rereadSource(Mirror.Pinned pinned, Map<Long, Suspect> suspects) {
    Set<Integer> chunks = places(suspects.values(), suspect -> suspect.source);
    boolean all = chunks.stream().anyMatch(chunk -> chunk < 0);
    for (Suspect suspect : suspects.values()) {
      suspect.source = Holding.NOTHING;
      suspect.earlier = suspect.lake;
    }
    Ledger.Entries entries =
        (key, row, stamp, place) -> {
          Suspect suspect = suspects.get(key);
          if (suspect != null) {
            synchronized (suspect) {
              suspect.source = suspect.source.plus(row, stamp, place);
            }
          }
        };
    search(
        chunk -> all || chunks.contains(chunk),
        some -> scanSource(pinned, some, entries),
        () -> suspects.values().stream().allMatch(suspect -> suspect.source.rows() > 0));
  }

  /** Even where rows can move between chunks, one that has not been written is where it was. */
  private void search(IntPredicate likely, Consumer<IntPredicate> read, BooleanSupplier foundAll) {
    read.accept(likely);
    if (!source.keysStayInChunks() && !foundAll.getAsBoolean()) {
      read.accept(likely.negate());
    }
  }

  /** Reads only the new parts, unless a key's rows were in several and it is unclear which stay. */
  void followLake(Mirror.Pinned from, Mirror.Pinned to, Map<Long, Suspect> suspects) {
    boolean all =
        places(suspects.values(), suspect -> suspect.lake).contains(Holding.SEVERAL)
            && !to.parts().keySet().containsAll(from.parts().keySet());
    for (Suspect suspect : suspects.values()) {
      int place = suspect.lake.place();
      if (all || (place >= 0 && !to.parts().containsKey(place))) {
        suspect.lake = Holding.NOTHING;
      }
    }
    scanLake(
        to,
        part -> all || !from.parts().containsKey(part),
        (key, row, stamp, place) -> {
          Suspect suspect = suspects.get(key);
          if (suspect != null) {
            suspect.lake = suspect.lake.plus(row, stamp, place);
          }
        });
  }

  /** Reads the suspects' rows once more, for their keys and the columns that differ. */
  List<Difference> describe(Mirror.Pinned pinned, List<Suspect> suspects) {
    TableSchema schema = source.schema(pinned.version());
    Set<Long> keys = suspects.stream().map(suspect -> suspect.key).collect(Collectors.toSet());
    Map<Long, Sketch> inSource = new ConcurrentHashMap<>();
    Set<Integer> chunks = places(suspects, suspect -> suspect.source);
    search(
        chunk -> mayHold(chunks, chunk),
        some -> source.read(pinned.version(), some, chunk -> sketcher(schema, keys, inSource)),
        () -> suspects.stream().allMatch(s -> s.source.rows() == 0 || inSource.containsKey(s.key)));
    Map<Long, Sketch> inLake = new HashMap<>();
    Set<Integer> parts = places(suspects, suspect -> suspect.lake);
    Consumer<@Nullable Object[]> sketcher = sketcher(schema, keys, inLake);
    mirror.read(
        pinned, schema, part -> mayHold(parts, part), (row, stamp, place) -> sketcher.accept(row));
    return suspects.stream()
        .map(suspect -> describe(suspect, inSource.get(suspect.key), inLake.get(suspect.key)))
        .toList();
  }

  private static Difference describe(
      Suspect suspect, @Nullable Sketch inSource, @Nullable Sketch inLake) {
    Sketch either = inLake == null ? inSource : inLake;
    boolean altered = suspect.kind() == Difference.Kind.ALTERED;
    return new Difference(
        suspect.kind(),
        either == null ? Map.of() : either.key(),
        altered && inSource != null && inLake != null ? inSource.columnsUnlike(inLake) : List.of(),
        suspect.source.rows(),
        suspect.lake.rows());
  }

  private static Consumer<@Nullable Object[]> sketcher(
      TableSchema schema, Set<Long> keys, Map<Long, Sketch> sketches) {
    RowHasher hasher = new RowHasher(schema);
    return row -> {
      long key = hasher.key(row);
      if (keys.contains(key)) {
        sketches.computeIfAbsent(key, any -> Sketch.of(schema, hasher, row));
      }
    };
  }

  private static boolean mayHold(Set<Integer> places, int place) {
    return places.contains(place) || places.contains(Holding.SEVERAL);
  }

  private static Set<Integer> places(
      Collection<Suspect> suspects, Function<Suspect, Holding> side) {
    return suspects.stream().map(side).map(Holding::place).collect(Collectors.toSet());
  }
}
