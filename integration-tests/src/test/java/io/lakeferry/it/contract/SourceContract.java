package io.lakeferry.it.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Page;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Tables;
import io.lakeferry.it.Throttle;
import io.lakeferry.it.Traffic;
import io.lakeferry.it.store.Entry;
import io.lakeferry.it.store.SourceKind;
import io.lakeferry.it.store.Store;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** What every source promises, on a real server and through a real worker. */
abstract class SourceContract {
  private static final int ROWS = 12_000;
  private static final int CHUNK_ROWS = 300;

  /** A table that is split in one way. */
  record Split(String strategy, Entry.Key key) {
    String table() {
      return strategy + "_" + key.name().toLowerCase(Locale.ROOT);
    }
  }

  abstract SourceKind kind();

  /** Every strategy, with the keys that it takes. */
  abstract List<Split> splits();

  /** Readies a filled table for its strategy. */
  void prepare(Store store, Split split) {}

  /** Gives the source the settings under test. */
  void configure(Pipeline pipeline) {}

  @Test
  void tablesThatChangeDuringTheirLoadsEndEqualUnderEveryStrategy() {
    Store store = kind().newStore();
    try (Pipeline pipeline = Pipeline.builder().database(store.database()).create()) {
      for (Split split : splits()) {
        store.create(split.table(), split.key());
        store.commit(session -> session.insert(split.table(), Entry.range(1, ROWS, 0)));
        prepare(store, split);
        pipeline.source(
            "tables.%s.%s.chunk.strategy".formatted(store.database().schema(), split.table()),
            split.strategy());
      }
      configure(pipeline);
      pipeline.source("chunk.size.rows", CHUNK_ROWS).source("tasks.max", 3);

      try (Traffic traffic = churn(store)) {
        try (Throttle throttle = pipeline.throttleSource()) {
          pipeline.start();
          splits()
              .forEach(
                  split ->
                      pipeline.await(
                          "the load of " + split, () -> pipeline.loads(split.table()) > 0));
          traffic.awaitMore(10);
          pipeline.await(
              "chunks from a second task",
              () -> splits().stream().anyMatch(split -> readers(pipeline, split) > 1));
        }
        for (Split split : splits()) {
          pipeline.await(
              "a commit of " + split, () -> !pipeline.tables().versions(split.table()).isEmpty());
        }
        traffic.awaitMore(10);
      }

      splits().forEach(split -> assertLoadedOnceAndWhole(pipeline, split));
    }
  }

  /** Inserts before and after the keys' range, updates, changes keys and deletes. */
  private Traffic churn(Store store) {
    AtomicLong fresh = new AtomicLong(ROWS);
    return new Traffic(
        store,
        (session, random) -> {
          for (Split split : splits()) {
            String table = split.table();
            long updated = random.nextInt(ROWS);
            session.insert(table, new Entry(-fresh.incrementAndGet(), 1, 0));
            session.update(table, updated, new Entry(updated, random.nextInt(), 1));
            session.update(table, random.nextInt(ROWS), new Entry(fresh.incrementAndGet(), 2, 2));
            session.delete(table, random.nextInt(ROWS));
          }
        });
  }

  private static long readers(Pipeline pipeline, Split split) {
    return pipeline.topic(split.table()).pages().stream()
        .filter(page -> page.message() instanceof Message.ChunkRows)
        .map(Page::run)
        .distinct()
        .count();
  }

  private static void assertLoadedOnceAndWhole(Pipeline pipeline, Split split) {
    String table = split.table();
    pipeline.awaitLakeEqualsSource(table);
    List<Message> messages = pipeline.topic(table).messages(Message.class);
    assertThat(messages)
        .filteredOn(Message.LoadEnd.class::isInstance)
        .as("the loads of " + table)
        .singleElement()
        .satisfies(
            end ->
                assertThat(((Message.LoadEnd) end).chunks()).isBetween(10, 4 * ROWS / CHUNK_ROWS));
    assertThat(messages.stream().takeWhile(message -> !(message instanceof Message.LoadEnd)))
        .as("what was sent during the load of " + table)
        .hasAtLeastOneElementOfType(Message.Changes.class);
    AtomicLong rows = new AtomicLong();
    Tables.Version first = pipeline.tables().versions(table).get(0);
    pipeline.tables().read(table, first, List.of("id"), row -> rows.incrementAndGet());
    assertThat(rows).as("the first version is the whole load").hasValueGreaterThanOrEqualTo(ROWS);
    assertThat(storedPlan(pipeline, table)).contains(split.strategy());
  }

  private static String storedPlan(Pipeline pipeline, String table) {
    for (JsonNode entry : pipeline.connect().offsets(pipeline.sourceName())) {
      if (entry.path("partition").has("plan")
          && entry.path("partition").path("table").asText().equals(table)) {
        return entry.path("offset").toString();
      }
    }
    return "none";
  }

  /** The steps share a pipeline, as starting one takes longer than any of them. */
  @Test
  void nothingIsLostBetweenTheLoadAndTheStream() {
    Instant began = Instant.now();
    Store store = kind().newStore();
    try (Pipeline pipeline = Pipeline.builder().database(store.database()).create()) {
      store.create("early", Entry.Key.ID);
      store.create("busy", Entry.Key.ID);
      store.create("late", Entry.Key.ID);
      store.commit(session -> session.insert("early", Entry.range(1, 3, 0)));
      pipeline.source(kind().excludeList(), ".*\\.late");
      configure(pipeline);

      rowsThatAreWrittenWhileTheLoadStartsArrive(store, pipeline);
      aTransactionThatWasOpenWhenItsTableJoinedArrives(store, pipeline);
      interleavedTransactionsSurviveARestartBetweenTheirCommits(store, pipeline);
      onlyTheLastStateOfAKeyRemains(store, pipeline);
      assertThat(pipeline.topic("early").messages(Message.Changes.class))
          .flatExtracting(Message.Changes::transactions)
          .extracting(
              transaction -> Instant.EPOCH.plus(transaction.committedAt(), ChronoUnit.MICROS))
          .as("the commit times")
          .isNotEmpty()
          .allSatisfy(time -> assertThat(time).isBetween(began, Instant.now()));
      assertThat(pipeline.loads("early")).as("none of that needs a reload").isOne();
      aNewTableOfAnOldNameIsLoadedAfresh(store, pipeline);
    }
  }

  private static void rowsThatAreWrittenWhileTheLoadStartsArrive(Store store, Pipeline pipeline) {
    AtomicLong written = new AtomicLong();
    try (Traffic traffic =
        new Traffic(
            store,
            (session, random) ->
                session.insert("busy", Entry.range(written.get() + 1, written.addAndGet(50), 0)))) {
      pipeline
          .start()
          .await("the load", () -> pipeline.loads("busy") > 0 && written.get() >= 10_000);
      traffic.awaitMore(5);
    }
    pipeline.awaitLakeEqualsSource("busy");
    pipeline.awaitLakeEqualsSource("early");
  }

  private void aTransactionThatWasOpenWhenItsTableJoinedArrives(Store store, Pipeline pipeline) {
    try (Store.Session open = store.open()) {
      open.insert("late", new Entry(1, 1, 1));
      pipeline.source(kind().excludeList(), null).startSource();
      pipeline.await("the load to begin", () -> pipeline.loads("late") > 0);
      open.commit();
    }
    pipeline.awaitLakeEqualsSource("late");
  }

  private static void interleavedTransactionsSurviveARestartBetweenTheirCommits(
      Store store, Pipeline pipeline) {
    try (Store.Session older = store.open()) {
      older.insert("early", new Entry(10, 1, 1));
      store.commit(newer -> newer.insert("early", new Entry(11, 2, 2)));
      pipeline.awaitLakeEqualsSource("early");
      pipeline.connect().stop(pipeline.sourceName());
      older.commit();
      pipeline.connect().resume(pipeline.sourceName());
    }
    pipeline.awaitLakeEqualsSource("early");
  }

  private static void onlyTheLastStateOfAKeyRemains(Store store, Pipeline pipeline) {
    try (Store.Session rolledBack = store.open()) {
      rolledBack.insert("early", new Entry(99, 0, 0));
    }
    store.commit(
        session ->
            LongStream.range(1, 5).forEach(n -> session.update("early", 1, new Entry(1, n, n))));
    store.commit(session -> session.update("early", 2, new Entry(20, 5, 5)));
    store.commit(session -> session.delete("early", 3));
    store.commit(session -> session.insert("late", new Entry(2, 2, 2)));
    store.empty("late");
    store.commit(session -> session.insert("late", new Entry(3, 3, 3)));
    pipeline.awaitLakeEqualsSource("early");
    pipeline.awaitLakeEqualsSource("late");
  }

  private static void aNewTableOfAnOldNameIsLoadedAfresh(Store store, Pipeline pipeline) {
    store.drop("early");
    store.create("early", Entry.Key.ID);
    store.commit(session -> session.insert("early", new Entry(7, 7, 7)));
    pipeline.awaitLakeEqualsSource("early");
  }
}
