package io.lakeferry.sink.document;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.row.FieldKind;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns encoded rows with documents into encoded rows without. The source's columns keep their
 * places, with a document's leftovers in its own, and the spread columns follow. Not thread-safe.
 */
final class Spreader {
  private static final int ABSENT = -1;
  private static final int MISFIT = -2;

  private final TableSchema source;
  private final SpreadColumns shared;
  private final NewFields newFields;
  private final BiConsumer<String, String> listener;
  private final @Nullable PathIndex[] documents;
  private final FieldReader field = new FieldReader();
  private final Leftovers leftovers = new Leftovers();
  private List<SpreadColumn> columns = List.of();
  private TableSchema schema;
  private StripSpreader strips;
  private int[] origins = {};

  // For each spread column: where the value of the row at hand lies, and its kind.
  private int[] starts = {};
  private int[] ends = {};
  private FieldKind[] kinds = {};

  Spreader(TableSchema source, SpreadColumns shared) {
    this(source, shared, (restColumn, json) -> {});
  }

  /** The listener hears of the leftovers that {@link #spread} writes, after their column's name. */
  Spreader(TableSchema source, SpreadColumns shared, BiConsumer<String, String> listener) {
    this.source = source;
    this.shared = shared;
    this.newFields = new NewFields(shared);
    this.listener = listener;
    this.schema = SpreadColumns.schema(source, columns);
    this.strips = new StripSpreader(source, columns);
    this.documents = new PathIndex[source.columns().size()];
    for (int i = 0; i < documents.length; i++) {
      documents[i] = SpreadColumns.isDocument(source.columns().get(i)) ? new PathIndex() : null;
    }
  }

  TableSchema source() {
    return source;
  }

  /** That of the rows which {@link #spread} writes. */
  TableSchema schema() {
    return schema;
  }

  /** For the columns that were known at the last {@link #catchUp}. */
  StripSpreader byStrips() {
    return strips;
  }

  /** The source's column that one of {@link #schema} comes from. */
  int origin(int column) {
    return column < documents.length ? column : origins[column - documents.length];
  }

  /** Passes over a row, and notes its new fields for {@link #catchUp}. */
  void learn(CellReader in) {
    for (int i = 0; i < documents.length; i++) {
      PathIndex paths = documents[i];
      if (paths == null) {
        in.skipCell(source.columns().get(i).type());
      } else if (in.readPresent()) {
        field.open(in);
        while (field.next()) {
          if (paths.find(field) == null && !field.isWholeValue() && shared.mayTake(field)) {
            newFields.add(name(i), field);
          }
        }
      }
    }
  }

  /**
   * Claims columns for the learnt fields, takes in those that any thread has claimed, and returns
   * whether there were new ones.
   */
  boolean catchUp() {
    newFields.claim();
    List<SpreadColumn> latest = shared.of(source);
    int known = columns.size();
    if (latest.size() == known) {
      return false;
    }
    columns = latest;
    schema = SpreadColumns.schema(source, latest);
    strips = new StripSpreader(source, latest);
    origins = Arrays.copyOf(origins, latest.size());
    for (int i = known; i < origins.length; i++) {
      origins[i] = source.indexOf(latest.get(i).document());
      requireNonNull(documents[origins[i]]).add(latest.get(i)).place = i;
    }
    starts = new int[origins.length];
    ends = new int[origins.length];
    kinds = new FieldKind[origins.length];
    return true;
  }

  /** Moves a row that was learnt before the last {@link #catchUp}. */
  void spread(CellReader in, CellWriter out) {
    move(in, out, true);
  }

  /**
   * Moves a row that was not learnt, provided that each of its fields fits a known column. If not,
   * nothing is written, and the reader is left within the row.
   */
  boolean spreadIfKnown(CellReader in, CellWriter out) {
    int before = out.size();
    boolean known = move(in, out, false);
    if (!known) {
      out.truncate(before);
    }
    return known;
  }

  private boolean move(CellReader in, CellWriter out, boolean learnt) {
    Arrays.fill(starts, ABSENT);
    for (int i = 0; i < documents.length; i++) {
      PathIndex paths = documents[i];
      if (paths == null) {
        int start = in.position();
        in.skipCell(source.columns().get(i).type());
        out.writeRaw(in.buffer(), start, in.position() - start);
      } else if (in.readPresent()) {
        field.open(in);
        if (!sortFields(name(i), paths, learnt)) {
          return false;
        }
        String json = leftovers.take();
        out.writeCell(LakeType.STRING, json);
        if (learnt && json != null) {
          listener.accept(name(i), json);
        }
      } else {
        out.writeNull();
      }
    }
    for (int i = 0; i < starts.length; i++) {
      if (starts[i] < 0) {
        out.writeNull();
      } else {
        out.writePresent();
        columns.get(i).write(kinds[i], in.buffer(), starts[i], ends[i], out);
      }
    }
    return true;
  }

  private boolean sortFields(String document, PathIndex paths, boolean learnt) {
    while (field.next()) {
      PathIndex.Entry entry = paths.find(field);
      if (entry != null && starts[entry.place] == ABSENT && entry.column.fits(field)) {
        starts[entry.place] = field.valueStart();
        ends[entry.place] = field.valueEnd();
        kinds[entry.place] = field.kind();
      } else if (field.isWholeValue() && !document.equals(SpreadColumn.REST)) {
        leftovers.setWhole(field);
      } else if (!learnt) {
        return false;
      } else {
        leftovers.add(field);
        if (entry != null && starts[entry.place] == ABSENT) {
          // A repeat must not overtake it.
          starts[entry.place] = MISFIT;
        }
      }
    }
    return true;
  }

  private String name(int column) {
    return source.columns().get(column).name();
  }
}
