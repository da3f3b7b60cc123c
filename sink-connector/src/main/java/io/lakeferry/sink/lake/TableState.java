package io.lakeferry.sink.lake;

/** Whose a lake table is. */
public sealed interface TableState {
  /** There is no such table, or it holds no rows and no progress. */
  record Vacant() implements TableState {}

  /** It holds rows that Lakeferry did not write. */
  record Foreign() implements TableState {}

  /** It is a mirror. */
  record Mirrored(Progress progress) implements TableState {}
}
