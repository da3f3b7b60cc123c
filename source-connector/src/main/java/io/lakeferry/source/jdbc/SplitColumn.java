package io.lakeferry.source.jdbc;

/** What the rules for chunks need to know of a column. */
public interface SplitColumn {
  String name();

  /** The database's own name for its type. */
  String typeName();

  /** Whether the span of its values can be divided by arithmetic. */
  boolean numeric();

  /** Whether it holds dates or timestamps. */
  boolean temporal();

  /** Whether its values can bound chunks. */
  boolean ordered();
}
