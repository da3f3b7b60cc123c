package io.lakeferry.common.strip;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns rows into the bytes that {@link ColumnBlock#read} takes. */
public final class Transposer {
  /** Finding a field among more would cost more than naming it in each row. */
  private static final int MOST_FIELDS = 1000;

  private final int rows;
  private final StripWriter[] strips;
  private final @Nullable FieldStrips[] documents;
  private int spareFields;

  private Transposer(List<Column> columns, int rows) {
    this.rows = rows;
    this.strips = new StripWriter[columns.size()];
    this.documents = new FieldStrips[columns.size()];
    this.spareFields = Math.min(MOST_FIELDS, ColumnBlock.MOST_CELLS / rows - columns.size());
    for (int i = 0; i < strips.length; i++) {
      LakeType type = columns.get(i).type();
      strips[i] = new StripWriter(type, rows);
      documents[i] = type.equals(LakeType.FIELDS) ? new FieldStrips(rows) : null;
    }
  }

  /** Reads one row or more. Empty if their documents have too many different fields. */
  public static Optional<Transposer> of(TableSchema schema, int rows, CellReader in) {
    Transposer transposer = new Transposer(schema.columns(), rows);
    for (int row = 0; row < transposer.rows; row++) {
      if (!transposer.add(row, in)) {
        return Optional.empty();
      }
    }
    return Optional.of(transposer);
  }

  private boolean add(int row, CellReader in) {
    for (int i = 0; i < strips.length; i++) {
      if (!in.readPresent()) {
        continue;
      }
      FieldStrips fields = documents[i];
      if (fields == null) {
        strips[i].add(row, in);
        continue;
      }
      strips[i].mark(row);
      int known = fields.size();
      if (!fields.add(row, in, spareFields)) {
        return false;
      }
      spareFields -= fields.size() - known;
    }
    return true;
  }

  /** Can be called once. After each strip, the caller may take what has been written so far. */
  public void writeTo(CellWriter out, Consumer<CellWriter> afterStrip) {
    for (int i = 0; i < strips.length; i++) {
      FieldStrips fields = documents[i];
      if (fields == null) {
        strips[i].writeTo(out);
        afterStrip.accept(out);
      } else {
        strips[i].writeMarks(out);
        fields.writeTo(out, afterStrip);
      }
    }
  }
}
