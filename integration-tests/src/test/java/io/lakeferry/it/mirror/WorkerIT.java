package io.lakeferry.it.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.cli.servers.ConnectWorker;
import io.lakeferry.cli.servers.KafkaRelease;
import io.lakeferry.common.page.Message;
import io.lakeferry.it.Cluster;
import io.lakeferry.it.Items;
import io.lakeferry.it.LakeKind;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Throttle;
import io.lakeferry.it.Topic;
import io.lakeferry.it.Traffic;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Stock workers of several kinds, stopped and started. */
class WorkerIT {
  @Test
  void stoppingTheWorkerDuringTheLoadAndTheStreamLosesAndDoublesNothing() {
    int rows = 30_000;
    try (Cluster cluster = Cluster.builder().start();
        Pipeline pipeline = Pipeline.builder().cluster(cluster).create()) {
      Items.create(pipeline.database(), "id", rows);
      pipeline.source("chunk.size.rows", 500);
      ConnectWorker worker = cluster.worker(0);
      Topic topic = pipeline.topic("items");

      try (Traffic traffic = Items.churn(pipeline.database(), rows)) {
        try (Throttle throttle = pipeline.throttleSource()) {
          pipeline.start();
          pipeline.await("a chunk", () -> !topic.messages(Message.ChunkRows.class).isEmpty());
          worker.stop();
        }
        assertThat(pipeline.lake().snapshots("items")).as("versions of half a load").isEmpty();
        worker.start();
        pipeline.await("streamed commits", () -> pipeline.lake().snapshots("items").size() > 2);
        worker.stop();
        traffic.awaitMore(20);
        worker.start();
      }

      pipeline.awaitLakeEqualsSource("items");
    }
  }

  @Test
  void defaultSettingsWithoutSchemasMirrorAndSurviveARestart() {
    try (Cluster cluster =
            Cluster.builder().defaultSettings().worker(worker -> worker.schemas(false)).start();
        Pipeline pipeline = Pipeline.builder().cluster(cluster).create()) {
      Items.mirror(pipeline);
      assertThat(new String(pipeline.topic("items").records().get(0).value(), UTF_8))
          .doesNotContain("\"schema\"");

      cluster.worker(0).stop();
      pipeline.execute("UPDATE items SET price = 0 WHERE id % 10 = 0");
      cluster.worker(0).start();
      pipeline.awaitLakeEqualsSource("items");
    }
  }

  @Test
  void theOldestSupportedConnectRunsTheArchives() {
    try (Cluster cluster =
        Cluster.builder().worker(worker -> worker.release(KafkaRelease.OLDEST)).start()) {
      assertThat(cluster.client().request("GET", "/", null).body().get("version").asText())
          .isEqualTo(KafkaRelease.OLDEST.version());
      for (LakeKind kind :
          List.of(
              LakeKind.ICEBERG_MERGE_ON_READ,
              LakeKind.HUDI_MERGE_ON_READ,
              LakeKind.HUDI_COPY_ON_WRITE)) {
        try (Pipeline pipeline = Pipeline.builder().cluster(cluster).lake(kind).create()) {
          Items.mirror(pipeline);
        }
      }
    }
  }
}
