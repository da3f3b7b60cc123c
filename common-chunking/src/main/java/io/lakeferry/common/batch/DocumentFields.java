package io.lakeferry.common.batch;

import io.lakeferry.common.model.FieldKind;
import io.lakeferry.common.model.LakeType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The document fields hold the values of all the documents in one vector. As far as the {@link
 * FieldBudget} goes, a field has a vector of its own, with a slot for each row. The others are kept
 * in an overflow list that names each one again. A row's document is made of the fields whose
 * vectors are not NULL in that row, in order, and then of its part of the overflow. {@link
 * FieldReader} reads both.
 */
public final class DocumentFields {
  private static final FieldKind[] KINDS = FieldKind.values();
  private static final int OVERFLOWING = -1;

  /** A field with its own vector. A path recurs if its kind or place differs between documents. */
  @SuppressWarnings("ArrayRecordComponent") // The path is only ever compared by its bytes.
  public record Field(byte[] path, FieldKind kind, ColumnVector values) {}

  private final FieldBudget budget;
  private final List<Field> fields = new ArrayList<>();
  private final ColumnVector overflowPaths = new ColumnVector(LakeType.BINARY);
  private final Map<FieldKind, ColumnVector> overflowValues = new EnumMap<>(FieldKind.class);

  /** For each field in the overflow, its kind and its index among the values of that kind. */
  private final ColumnVector overflowPlaces = new ColumnVector(LakeType.LONG);

  /** The first vector that the open document's next field may go to, so that they stay in order. */
  private int next;

  /** The length of the paths of all the values, as rows of cells or leftovers would repeat them. */
  private long pathBytes;

  DocumentFields(FieldBudget budget) {
    this.budget = budget;
  }

  /** The fields that have a vector of their own. */
  public List<Field> withVectors() {
    return fields;
  }

  /** Adds a field whose vector is complete, after those so far. */
  public void add(Field field) {
    boolean unused = budget.tryTake(0);
    fields.add(field);
    pathBytes += (long) field.path.length * field.values.countValues(0, field.values.size());
  }

  /** Returns the vector to which the caller must append the value of a row's next field. */
  ColumnVector append(int row, byte[] path, int from, int to, FieldKind kind) {
    pathBytes += to - from;
    int place =
        next == OVERFLOWING || !budget.allows(row + 1) ? -1 : place(row, path, from, to, kind);
    if (place < 0) {
      next = OVERFLOWING;
      return appendToOverflow(path, from, to, kind);
    }
    next = place + 1;
    ColumnVector values = fields.get(place).values();
    values.padTo(row);
    return values;
  }

  private int place(int row, byte[] path, int from, int to, FieldKind kind) {
    for (int i = next; i < fields.size(); i++) {
      Field field = fields.get(i);
      if (field.kind == kind && Arrays.equals(field.path, 0, field.path.length, path, from, to)) {
        return i;
      }
    }
    if (!budget.tryTake(row + 1)) {
      return -1;
    }
    fields.add(
        next,
        new Field(Arrays.copyOfRange(path, from, to), kind, new ColumnVector(kind.lakeType())));
    return next;
  }

  @SuppressWarnings("EnumOrdinal") // The number never leaves this class.
  private ColumnVector appendToOverflow(byte[] path, int from, int to, FieldKind kind) {
    ColumnVector values =
        overflowValues.computeIfAbsent(kind, absent -> new ColumnVector(absent.lakeType()));
    overflowPaths.appendBytes(path, from, to - from);
    overflowPlaces.appendLong((long) kind.ordinal() << Integer.SIZE | values.size());
    return values;
  }

  void endDocument() {
    next = 0;
  }

  long variableBytes() {
    long bytes = pathBytes + (long) Long.BYTES * overflowSize();
    for (int i = 0; i < fields.size(); i++) {
      bytes += fields.get(i).values.variableBytes();
    }
    if (overflowSize() > 0) {
      for (ColumnVector values : overflowValues.values()) {
        bytes += values.variableBytes();
      }
    }
    return bytes;
  }

  /** The number of fields in the overflow, over all rows. */
  public int overflowSize() {
    return overflowPaths.size();
  }

  ColumnVector overflowPaths() {
    return overflowPaths;
  }

  FieldKind overflowKind(int entry) {
    return KINDS[(int) (overflowPlaces.getLong(entry) >> Integer.SIZE)];
  }

  ColumnVector overflowValues(FieldKind kind) {
    return Objects.requireNonNull(overflowValues.get(kind));
  }

  int overflowIndex(int entry) {
    return (int) overflowPlaces.getLong(entry);
  }

  void clear() {
    budget.giveBack(fields.size());
    fields.clear();
    overflowPaths.clear();
    overflowPlaces.clear();
    overflowValues.values().forEach(ColumnVector::clear);
    pathBytes = 0;
    next = 0;
  }
}
