package io.lakeferry.common.batch;

import io.lakeferry.common.TableException;
import io.lakeferry.common.model.Column;

/** These are the errors with which every file format refuses a cell that its column cannot hold. */
public record CellRefusals(String table, Column column) {
  public static final long MICROS_PER_DAY = 86_400_000_000L;

  public TableException unchanged() {
    return of("a value that the source left out and the lake does not have");
  }

  public TableException otherType() {
    return of("a value of another type or scale");
  }

  public TableException required() {
    return of("NULL, as it is required");
  }

  public TableException tooManyBits() {
    return of("a number of more than 32 bits");
  }

  public TableException tooManyDigits() {
    return of("a number with more digits");
  }

  public TableException outsideTheDay() {
    return of("a time outside 00:00:00 to 23:59:59.999999");
  }

  private TableException of(String what) {
    return new TableException(
        ("Column %s (%s) of lake table %s cannot hold %s. Correct the row or choose another type"
                + " with type.hints, then give full.refresh a new value on the source.")
            .formatted(column.name(), column.type(), table, what));
  }
}
