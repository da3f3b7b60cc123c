package io.lakeferry.it.contract;

import io.lakeferry.it.store.Entry;
import io.lakeferry.it.store.SourceKind;
import java.util.List;

class MySqlContractIT extends SourceContract {
  @Override
  SourceKind kind() {
    return SourceKind.MYSQL;
  }

  @Override
  List<Split> splits() {
    return List.of(
        new Split("numeric_range", Entry.Key.ID),
        new Split("next_query", Entry.Key.CODE),
        new Split("next_query", Entry.Key.REGION_AND_ID));
  }
}
