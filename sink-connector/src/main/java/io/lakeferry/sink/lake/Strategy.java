package io.lakeferry.sink.lake;

import java.util.Locale;

/** What a table's passes and changes do to the rows that the lake has. */
public enum Strategy {
  /** One row for each key. */
  MERGE,
  /** Rows are only ever added. */
  APPEND,
  /** Each pass takes the place of the rows before it. */
  REPLACE;

  /** Reads what {@link #toString} wrote. */
  public static Strategy parse(String word) {
    return valueOf(word.toUpperCase(Locale.ROOT));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
