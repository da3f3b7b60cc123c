package io.lakeferry.common.model;

/** A source table's true name. For MySQL and MongoDB the schema is the database. */
public record TableId(String schema, String table) {
  @Override
  public String toString() {
    return schema + "." + table;
  }
}
