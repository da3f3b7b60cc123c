package io.lakeferry.sink.document;

import io.lakeferry.common.model.TableId;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts a table's committed values that were left over, by column. Thread-safe. */
final class Misfits {
  private static final Logger LOG = LoggerFactory.getLogger(Misfits.class);

  private final TableId table;
  private final Map<String, Long> totals = new TreeMap<>();

  private final LongConsumer counter;

  Misfits(TableId table, LongConsumer counter) {
    this.counter = counter;
    this.table = table;
  }

  synchronized void add(Map<String, Long> committed) {
    committed.forEach(
        (column, count) -> {
          if (!totals.containsKey(column)) {
            LOG.warn(
                "Table {}, column {}: {} values fit no column, and are kept as JSON with their"
                    + " documents' leftovers. Further ones are only counted.",
                table,
                column,
                count);
          }
          totals.merge(column, count, Long::sum);
          counter.accept(count);
        });
  }

  synchronized Map<String, Long> totals() {
    return new TreeMap<>(totals);
  }

  synchronized void logTotals() {
    if (!totals.isEmpty()) {
      LOG.info("Values of table {} that this task kept as leftovers, by column: {}", table, totals);
    }
  }
}
