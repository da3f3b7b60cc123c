package io.lakeferry.it.contract;

import io.lakeferry.it.Pipeline;

class PostgresEngineContractIT extends PostgresContractIT {
  @Override
  void configure(Pipeline pipeline) {
    pipeline.source("stream.reader", "debezium");
  }
}
