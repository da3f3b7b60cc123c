package io.lakeferry.it.contract;

import io.lakeferry.it.store.Entry;
import io.lakeferry.it.store.SourceKind;
import java.util.List;

class MongoDbContractIT extends SourceContract {
  @Override
  SourceKind kind() {
    return SourceKind.MONGODB;
  }

  @Override
  List<Split> splits() {
    return List.of(
        new Split("split_vector", Entry.Key.REGION_AND_ID),
        new Split("bucket_auto", Entry.Key.REGION_AND_ID),
        new Split("timestamp", Entry.Key.OBJECT_ID));
  }
}
