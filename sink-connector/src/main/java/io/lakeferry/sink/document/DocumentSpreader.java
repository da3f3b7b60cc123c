package io.lakeferry.sink.document;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.batch.ColumnVector;
import io.lakeferry.common.batch.DocumentFields;
import io.lakeferry.common.batch.FieldReader;
import io.lakeferry.common.model.FieldKind;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.parquet.ColumnChunk;
import io.lakeferry.common.parquet.RowGroup;
import io.lakeferry.common.row.CellReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The document spreader turns a batch with documents into one with a column for each of their
 * fields. The source's columns keep their places, with a document's leftovers in its own, and the
 * fields' columns follow. It is not thread-safe.
 */
final class DocumentSpreader {
  private final TableSchema source;
  private final FieldColumns shared;
  private final NewFields newFields = new NewFields();
  private final BiConsumer<String, String> listener;
  private final @Nullable PathIndex[] documents;
  private final LeftoverWriter leftovers = new LeftoverWriter();

  /** For each column of {@link #schema}, the vector for values that have to be moved one by one. */
  private final List<ColumnVector> moved = new ArrayList<>();

  private TableSchema schema;
  private int[] origins;

  /** For each column, the last row that had its field. A repeat of the field never takes it. */
  private int[] lastRows = {};

  DocumentSpreader(TableSchema source, FieldColumns shared) {
    this(source, shared, (restColumn, json) -> {});
  }

  /** The listener hears of the leftovers that {@link #spread} writes, after their column's name. */
  DocumentSpreader(TableSchema source, FieldColumns shared, BiConsumer<String, String> listener) {
    this.source = source;
    this.shared = shared;
    this.listener = listener;
    this.schema = FieldColumns.schema(source, List.of());
    this.documents = new PathIndex[source.columns().size()];
    this.origins = new int[documents.length];
    for (int i = 0; i < documents.length; i++) {
      documents[i] = FieldColumns.isDocument(source.columns().get(i)) ? new PathIndex() : null;
      origins[i] = i;
      moved.add(new ColumnVector(schema.columns().get(i).type()));
    }
  }

  TableSchema source() {
    return source;
  }

  /** The schema of the batches that {@link #spread} gives. */
  TableSchema schema() {
    return schema;
  }

  /** The source's column that one of {@link #schema} comes from. */
  int origin(int column) {
    return origins[column];
  }

  /** Notes the batch's new fields for {@link #catchUp}, in the order in which they come. */
  void learn(ColumnBatch batch) {
    if (!mayHaveNewFields(batch)) {
      return;
    }
    for (int row = 0; row < batch.size(); row++) {
      for (int i = 0; i < documents.length; i++) {
        PathIndex paths = documents[i];
        if (paths != null && batch.column(i).hasValue(row)) {
          learn(name(i), paths, new FieldReader(batch.column(i), row));
        }
      }
    }
  }

  private void learn(String document, PathIndex paths, FieldReader field) {
    while (field.next()) {
      if (paths.find(field) == null && shared.mayTake(field)) {
        newFields.add(document, field);
      }
    }
  }

  private boolean mayHaveNewFields(ColumnBatch batch) {
    for (int i = 0; i < documents.length; i++) {
      PathIndex paths = documents[i];
      if (paths != null) {
        DocumentFields fields = batch.column(i).fields();
        if (fields.overflowSize() > 0
            || fields.withVectors().stream().anyMatch(field -> paths.find(field.path()) == null)) {
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Claims columns for the learnt fields, takes in those that any thread has claimed, and returns
   * whether there were new ones.
   */
  boolean catchUp() {
    newFields.claim();
    List<FieldColumn> latest = shared.of(source);
    int known = origins.length;
    if (documents.length + latest.size() == known) {
      return false;
    }
    schema = FieldColumns.schema(source, latest);
    origins = Arrays.copyOf(origins, schema.columns().size());
    lastRows = new int[origins.length];
    for (int place = known; place < origins.length; place++) {
      FieldColumn column = latest.get(place - documents.length);
      origins[place] = source.indexOf(column.document());
      requireNonNull(documents[origins[place]]).add(column, place);
      moved.add(new ColumnVector(column.kind().lakeType()));
    }
    return true;
  }

  /**
   * Spreads over the columns known at the last {@link #catchUp}. The result shares vectors with the
   * batch, and is valid until the next call.
   */
  ColumnBatch spread(ColumnBatch batch) {
    moved.forEach(ColumnVector::clear);
    Arrays.fill(lastRows, -1);
    List<ColumnVector> columns = new ArrayList<>(moved);
    for (int i = 0; i < documents.length; i++) {
      PathIndex paths = documents[i];
      ColumnVector column = batch.column(i);
      if (paths == null) {
        columns.set(i, column);
      } else if (!shareVectors(column.fields(), paths, columns)) {
        for (int row = 0; row < batch.size(); row++) {
          if (column.hasValue(row)) {
            moveFields(name(i), paths, column, row, columns);
            takeLeftovers(i, row);
          }
        }
      }
    }
    return new ColumnBatch(schema, columns, batch.size());
  }

  /**
   * Makes each field's chunk its column's. That needs no look at a value, and works if every field
   * has a column of its own kind, so that nothing is left over. Otherwise the result is empty.
   */
  Optional<RowGroup> spread(RowGroup group) {
    List<ColumnChunk> chunks =
        new ArrayList<>(schema.columns().stream().map(ColumnChunk::ofNulls).toList());
    for (int i = 0; i < documents.length; i++) {
      PathIndex paths = documents[i];
      if (paths == null) {
        chunks.set(i, group.columns().get(i));
        continue;
      }
      for (ColumnChunk.FieldChunk field : group.columns().get(i).fields()) {
        PathIndex.IndexedPath entry = paths.find(field.path());
        if (entry == null
            || entry.column.kind() != field.kind()
            || !chunks.get(entry.place).pages().isEmpty()) {
          return Optional.empty();
        }
        chunks.set(entry.place, field.values());
      }
    }
    return Optional.of(group.with(schema, chunks));
  }

  /**
   * The same for the documents of a change: it says whether every field has a column of its own
   * kind, and if given an empty row of {@link #schema}, puts the values there.
   */
  boolean placeFields(@Nullable Object[] change, @Nullable Object @Nullable [] row) {
    for (int i = 0; i < documents.length; i++) {
      PathIndex paths = documents[i];
      if (paths == null || !(change[i] instanceof byte[] fields)) {
        continue;
      }
      for (CellReader in = new CellReader(fields); in.remaining() > 0; ) {
        PathIndex.IndexedPath entry = paths.find(fields, in.skip(in.readLength()), in.position());
        FieldKind kind = in.readFieldKind();
        if (entry == null
            || entry.column.kind() != kind
            || (row != null && row[entry.place] != null)) {
          return false;
        }
        if (row == null) {
          in.skipValue(kind.lakeType());
        } else {
          row[entry.place] = in.readValue(kind.lakeType());
        }
      }
    }
    return true;
  }

  /**
   * Lets a field's vector serve as its column if it is of the column's kind and has all the field's
   * values. Returns whether that has placed every field.
   */
  private static boolean shareVectors(
      DocumentFields fields, PathIndex paths, List<ColumnVector> columns) {
    if (fields.overflowSize() > 0) {
      return false;
    }
    Map<PathIndex.IndexedPath, List<DocumentFields.Field>> byColumn = new HashMap<>();
    for (DocumentFields.Field field : fields.withVectors()) {
      PathIndex.IndexedPath entry = paths.find(field.path());
      if (entry != null) {
        byColumn.computeIfAbsent(entry, any -> new ArrayList<>()).add(field);
      }
    }
    byColumn
        .entrySet()
        .removeIf(
            e -> e.getValue().size() > 1 || e.getValue().get(0).kind() != e.getKey().column.kind());
    byColumn.forEach((entry, only) -> columns.set(entry.place, only.get(0).values()));
    return byColumn.size() == fields.withVectors().size();
  }

  /** Moves each field whose vector is not shared to its column, or else to the leftovers. */
  @SuppressWarnings("ReferenceEquality") // It asks whether this very vector is the column.
  private void moveFields(
      String document, PathIndex paths, ColumnVector column, int row, List<ColumnVector> columns) {
    for (FieldReader field = new FieldReader(column, row); field.next(); ) {
      PathIndex.IndexedPath entry = paths.find(field);
      if (entry != null
          && (columns.get(entry.place) == field.values() || move(field, entry, row))) {
        continue;
      }
      // A value that is not an object comes as the only field, without a path.
      if (field.pathLength() == 0
          && !document.equals(FieldColumn.REST)
          && hasOneField(column, row)) {
        leftovers.addValue(field);
      } else {
        leftovers.add(field);
      }
    }
  }

  private boolean move(FieldReader field, PathIndex.IndexedPath entry, int row) {
    if (lastRows[entry.place] == row) {
      return false;
    }
    lastRows[entry.place] = row;
    moved.get(entry.place).padTo(row);
    return entry.column.tryAppend(field, moved.get(entry.place));
  }

  private static boolean hasOneField(ColumnVector column, int row) {
    FieldReader field = new FieldReader(column, row);
    return field.next() && !field.next();
  }

  private void takeLeftovers(int column, int row) {
    String json = leftovers.take();
    if (json != null) {
      moved.get(column).padTo(row);
      moved.get(column).appendString(json);
      listener.accept(name(column), json);
    }
  }

  private String name(int column) {
    return source.columns().get(column).name();
  }

  /**
   * This class gathers the fields of some rows that have no column yet. It sees all their numbers
   * before it chooses a type, which spares most tables a rewrite.
   */
  private final class NewFields {
    private final Map<Name, Sightings> fields = new LinkedHashMap<>();

    private record Name(String document, String path) {}

    private static final class Sightings {
      final FieldKind first;
      boolean integer;
      boolean fraction;

      Sightings(FieldKind first) {
        this.first = first;
      }
    }

    void add(String document, FieldReader field) {
      Sightings seen =
          fields.computeIfAbsent(
              new Name(document, field.path()), any -> new Sightings(field.kind()));
      if (field.kind() == FieldKind.LONG) {
        seen.integer = true;
      } else if (NumberConversions.isNumeric(field.kind()) && !seen.fraction) {
        seen.fraction = NumberConversions.needsDouble(NumberConversions.of(field));
      }
      if (fields.size() >= FieldColumns.MAX_COLUMNS) {
        claim();
      }
    }

    /** Gives each a column, if it can have one, in the order in which they first came. */
    void claim() {
      fields.forEach((name, seen) -> shared.claim(name.document, name.path, kindOf(name, seen)));
      fields.clear();
    }

    private FieldKind kindOf(Name name, Sightings seen) {
      boolean mixed =
          (seen.first == FieldKind.LONG && seen.fraction)
              || (seen.first == FieldKind.DOUBLE && seen.integer);
      if (!mixed) {
        return seen.first;
      }
      return shared.mayBeDouble(FieldColumn.name(name.document, name.path))
          ? FieldKind.DOUBLE
          : FieldKind.LONG;
    }
  }
}
