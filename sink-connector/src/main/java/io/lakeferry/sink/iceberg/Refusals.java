package io.lakeferry.sink.iceberg;

import io.lakeferry.common.TableException;
import io.lakeferry.sink.lake.ConflictException;
import io.lakeferry.sink.lake.LakeName;

/** The errors for a lake table that only a reload can put right. */
final class Refusals {
  private Refusals() {}

  static TableException needsReload(LakeName table, String cause) {
    return new TableException(
        ("Cannot apply changes to lake table %s: %s. Give full.refresh a new value on the source,"
                + " which rebuilds the table.")
            .formatted(table, cause));
  }

  static ConflictException conflict(LakeName table, String cause) {
    return new ConflictException(
        "Nothing was committed to lake table %s: %s.".formatted(table, cause));
  }
}
