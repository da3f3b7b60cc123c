package io.lakeferry.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Page;
import io.lakeferry.it.Cluster;
import io.lakeferry.it.Items;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Throttle;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ResumeIT {
  @Test
  void afterAKillAtFourFifthsOfALoadOnlyTheChunksThatWereNotStoredAreRead() {
    try (Cluster cluster =
            Cluster.builder()
                .worker(
                    worker ->
                        worker
                            .property("session.timeout.ms", "6000")
                            .property("heartbeat.interval.ms", "2000"))
                .start();
        Pipeline pipeline = Pipeline.builder().cluster(cluster).create()) {
      Items.create(pipeline.database(), "id", 5000);
      pipeline
          .source("chunk.strategy", "numeric_range")
          .source("chunk.size.rows", 100)
          .sink("consumer.override.session.timeout.ms", 6000);
      Set<Integer> stored = new TreeSet<>();
      try (Throttle throttle = pipeline.throttleSource()) {
        pipeline
            .start()
            .await(
                "40 of 50 chunks",
                () -> {
                  stored.addAll(pipeline.storedChunks("items"));
                  return stored.size() >= 40;
                });
        cluster.worker(0).kill();
      }
      assertThat(pipeline.lake().snapshots("items")).isEmpty();

      cluster.worker(0).start();
      pipeline.awaitLakeEqualsSource("items");

      List<Page> pages = pipeline.topic("items").pages();
      List<Integer> readAfterwards =
          pages.stream()
              .filter(page -> page.run() != pages.get(0).run())
              .map(Page::message)
              .flatMap(
                  message ->
                      message instanceof Message.ChunkRows rows && rows.part().last()
                          ? Stream.of(rows.chunk())
                          : Stream.empty())
              .toList();
      System.out.printf(
          "%d of 50 chunks were stored at the kill, and %d were read after it%n",
          stored.size(), readAfterwards.size());
      assertThat(pipeline.loads("items")).isOne();
      assertThat(pipeline.topic("items").messages(Message.LoadEnd.class))
          .singleElement()
          .matches(end -> end.chunks() == 50);
      assertThat(readAfterwards)
          .isNotEmpty()
          .doesNotHaveDuplicates()
          .doesNotContainAnyElementsOf(stored);
    }
  }
}
