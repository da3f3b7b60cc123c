package io.lakeferry.source.database;

import io.lakeferry.common.TableException;
import io.lakeferry.common.config.Settings;
import io.lakeferry.common.model.TableId;
import io.lakeferry.source.SourceSettings;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports one column's values that the lake cannot hold as they are. It is thread-safe. */
public final class ValueNotes {
  private static final Logger LOG = LoggerFactory.getLogger(ValueNotes.class);

  private final TableId table;
  private final String column;
  private final AtomicLong altered = new AtomicLong();

  public ValueNotes(TableId table, String column) {
    this.table = table;
    this.column = column;
  }

  /** How many values a documented rule has altered. */
  public long count() {
    return altered.get();
  }

  public void altered(String rule) {
    if (altered.getAndIncrement() == 0) {
      LOG.warn(
          "In column {} of table {}, {}. To keep such values as they are, {}.",
          column,
          table,
          rule,
          remedy());
    }
  }

  /** The description must not quote the value, as the message reaches logs. */
  public TableException doesNotFit(String description) {
    return new TableException(
        "Cannot mirror table %s: column %s holds %s. To mirror the column as text, %s."
            .formatted(table, column, description, remedy()));
  }

  private String remedy() {
    return "set %s to %s:string"
        .formatted(Settings.keyFor(table, SourceSettings.TYPE_HINTS), column);
  }
}
