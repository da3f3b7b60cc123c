package io.lakeferry.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.it.Cluster;
import io.lakeferry.it.Pipeline;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MissingTopicIT {
  @Test
  void aSendThatStallsIsReportedWithItsTopicAndTheFixWorks() {
    try (Cluster cluster =
            Cluster.builder().ownBroker(Map.of("auto.create.topics.enable", "false")).start();
        Pipeline pipeline = Pipeline.builder().cluster(cluster).create()) {
      pipeline.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
      pipeline
          .source("topic.creation.default.partitions", null)
          .source("topic.creation.default.replication.factor", null)
          .start();

      pipeline.await(
          "the report",
          () ->
              cluster.timesLogged(
                      "has not taken a record for topic " + pipeline.prefix() + ".heartbeat")
                  > 0);
      assertThat(cluster.timesLogged("set topic.creation.default.partitions=1")).isPositive();

      pipeline
          .source("topic.creation.default.partitions", 1)
          .source("topic.creation.default.replication.factor", 1)
          .startSource();
      pipeline.awaitLakeEqualsSource("t");
    }
  }
}
