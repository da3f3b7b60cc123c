package io.lakeferry.it.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Page;
import io.lakeferry.it.Items;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Throttle;
import io.lakeferry.it.Topic;
import io.lakeferry.it.Traffic;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChunkStrategyIT {
  private static final int ROWS = 30_000;

  @ParameterizedTest(name = "{0} with key ({1})")
  @CsvSource(
      delimiter = '|',
      value = {"ctid | id", "numeric_range | id", "next_query | code", "next_query | region, id"})
  void aTableThatChangesDuringItsLoadEndsEqual(String strategy, String key) {
    try (Pipeline pipeline = Pipeline.create()) {
      Items.create(pipeline.database(), key, ROWS);
      if (strategy.equals("ctid")) {
        // A row that moves between chunks is found only through a change that holds all of it.
        pipeline.execute("ALTER TABLE items REPLICA IDENTITY FULL");
      }
      pipeline.source("chunk.strategy", strategy).source("chunk.size.rows", 500);
      pipeline.source("tasks.max", 3);
      Topic topic = pipeline.topic("items");

      try (Traffic traffic = Items.churn(pipeline.database(), ROWS)) {
        try (Throttle throttle = pipeline.throttleSource()) {
          pipeline.start();
          pipeline.await("chunks from a second task", () -> chunkReaders(topic) > 1);
          traffic.awaitMore(20);
        }
        pipeline.await("the load's commit", () -> !pipeline.lake().snapshots("items").isEmpty());
        traffic.awaitMore(20);
      }

      pipeline.awaitLakeEqualsSource("items");
      assertThat(topic.messages(Message.LoadEnd.class))
          .singleElement()
          .satisfies(end -> assertThat(end.chunks()).isBetween(30, 120));
      assertThat(duringTheLoad(topic)).hasAtLeastOneElementOfType(Message.Changes.class);
      long first = pipeline.lake().snapshots("items").get(0).snapshotId();
      assertThat(
              pipeline
                  .lake()
                  .query("SELECT count(*) > 29000 FROM public.items VERSION AS OF " + first))
          .as("the first version is the whole load")
          .containsExactly(List.of("true"));
    }
  }

  private static long chunkReaders(Topic topic) {
    return topic.pages().stream()
        .filter(page -> page.message() instanceof Message.ChunkRows)
        .map(Page::run)
        .distinct()
        .count();
  }

  private static List<Message> duringTheLoad(Topic topic) {
    return topic.messages(Message.class).stream()
        .dropWhile(message -> !(message instanceof Message.LoadBegin))
        .takeWhile(message -> !(message instanceof Message.LoadEnd))
        .toList();
  }
}
