package io.lakeferry.it.contract;

import io.lakeferry.it.SqlDatabase;
import io.lakeferry.it.store.Entry;
import io.lakeferry.it.store.SourceKind;
import io.lakeferry.it.store.Store;
import java.util.List;

class PostgresContractIT extends SourceContract {
  @Override
  SourceKind kind() {
    return SourceKind.POSTGRES;
  }

  @Override
  List<Split> splits() {
    return List.of(
        new Split("ctid", Entry.Key.ID),
        new Split("numeric_range", Entry.Key.ID),
        new Split("next_query", Entry.Key.CODE),
        new Split("next_query", Entry.Key.REGION_AND_ID));
  }

  @Override
  void prepare(Store store, Split split) {
    ((SqlDatabase) store.database()).execute("ANALYZE " + split.table());
  }
}
