package io.lakeferry.sink.lake;

/** Whose a lake table is. */
public sealed interface TableState {
  /** There is no such table. */
  record Vacant() implements TableState {}

  /** It has no progress, so it is someone else's, even if it is empty just now. */
  record Foreign() implements TableState {}

  /** It is a mirror. */
  record Mirrored(Progress progress) implements TableState {}
}
