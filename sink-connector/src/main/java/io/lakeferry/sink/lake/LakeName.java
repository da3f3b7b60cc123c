package io.lakeferry.sink.lake;

import java.util.List;

/** A lake table's name. Each piece is text, and may hold dots or any other character. */
public record LakeName(List<String> namespace, String table) {
  @Override
  public String toString() {
    return String.join(".", namespace) + "." + table;
  }
}
