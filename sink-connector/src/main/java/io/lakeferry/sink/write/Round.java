package io.lakeferry.sink.write;

import io.lakeferry.common.model.Change;
import java.util.Map;
import io.lakeferry.sink.lake.NetChanges;
import io.lakeferry.common.row.RowKey;

/** The net effect of as many changes of one schema as fit in memory. */
interface Round extends NetChanges {
  void add(Change change);

  /** After {@link #forEachRow}: the rows that were left out, as their unchanged cells were not found. */
  Map<RowKey, PendingRow> unresolved();
}
