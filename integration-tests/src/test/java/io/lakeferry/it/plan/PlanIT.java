package io.lakeferry.it.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakeferry.cli.cluster.Archives;
import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.PayloadJoiner;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.it.CommandOutput;
import io.lakeferry.it.LakeKind;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Topic;
import io.lakeferry.it.store.Entry;
import io.lakeferry.it.store.SourceKind;
import io.lakeferry.it.store.Store;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code ./lakeferry plan} foresees, against what the load then does. */
class PlanIT {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;

  @Test
  void aPostgresLoadUnderProfilesGoesAsPlanned() throws Exception {
    try (Pipeline pipeline = Pipeline.create()) {
      pipeline.execute(
          // Consecutive numbers would take next to no room in Kafka.
          "CREATE TABLE narrow AS SELECT n * 4096 + (hashint4(n) & 4095) AS id FROM generate_series(1, 320000) n",
          "ALTER TABLE narrow ADD PRIMARY KEY (id)",
          "CREATE TABLE events (id text PRIMARY KEY, at date, email text, bulk text)",
          """
          INSERT INTO events SELECT md5(n::text), date '2024-01-01' + n / 100, 'hidden' || n || '@example.com',
            repeat('x', 500) FROM generate_series(0, 2999) n""",
          "CREATE TABLE keyless AS SELECT n FROM generate_series(1, 10) n",
          "ALTER TABLE keyless REPLICA IDENTITY FULL",
          "CREATE TABLE empty (id int PRIMARY KEY)",
          "CREATE TABLE grids AS SELECT 1 AS id, '{{1},{2}}'::int[] AS grid",
          "ALTER TABLE grids ADD PRIMARY KEY (id)");
      pipeline
          .source("profile", "lower_resources")
          .source("tables.public.narrow.chunk.size.mb", 4)
          .source("tables.public.events.chunk.strategy", "next_query")
          .source("tables.public.events.chunk.size.rows", 1000)
          .source("tables.public.events.page.size", 300)
          .source("mask", "email:hash")
          .source("sql.exclude.columns", "bulk")
          .source("topic.creation.default.retention.bytes", 300_000)
          .sink("profile", "balanced")
          .sink("load.workers", 1)
          .sink("tables.public.events.partition.by", "day(at)");
      String broker = pipeline.cluster().broker().bootstrapServers();

      CommandOutput planned;
      // Creating a slot, even a temporary one, would wait for this transaction.
      try (Connection writer = pipeline.database().connect();
          Statement statement = writer.createStatement()) {
        writer.setAutoCommit(false);
        statement.execute("INSERT INTO keyless VALUES (0)");
        planned = plan(pipeline, "--json", "--bootstrap-server", broker);
      }

      assertThat(planned.exitCode()).as("%s", planned).isZero();
      assertThat(planned.toString()).doesNotContain("hidden", "example.com");
      assertThat(
              pipeline
                  .database()
                  .query(
                      "SELECT FROM pg_publication UNION SELECT FROM pg_replication_slots WHERE database = current_database()"))
          .isEmpty();
      assertThat(planned.json().path("notes")).isEmpty();
      assertThat(planned.json().path("warnings"))
          .map(JsonNode::asText)
          .satisfiesExactlyInAnyOrder(
              tiny -> assertThat(tiny).contains("public.events", "tiny partitions", "about 30,"),
              small ->
                  assertThat(small).contains("public.narrow", "small files", "profile=balanced"),
              large ->
                  assertThat(large)
                      .contains("public.narrow", "topic.creation.default.retention.bytes"));
      assertThat(table(planned, "grids").path("rows").asInt()).isOne();
      JsonNode narrow = table(planned, "narrow");
      assertThat(narrow.path("pageRows").asInt()).isEqualTo(25_000);
      assertThat(narrow.path("mostFiles").asInt()).isEqualTo(3);

      pipeline.source("topic.creation.default.retention.bytes", null).start();
      for (String table : List.of("narrow", "events", "keyless", "empty")) {
        assertLoadsAsPlanned(pipeline, table, table(planned, table));
      }
      assertThat(pipeline.cluster().timesLogged("public.narrow gets small files")).isPositive();
      assertThat(pipeline.cluster().timesLogged("public.events gets small files")).isZero();

      pipeline.sink("tables.public.events.partition.by", "day(nope)");
      CommandOutput refused = plan(pipeline, "--cpus", "4", "--memory", "8g");
      assertThat(refused.exitCode()).isOne();
      assertThat(refused.text())
          .contains(
              "public.keyless  (none)", "4 CPUs and 8.0 GB", "extract.parallelism=4", "(now 1)")
          .containsSubsequence("Problems:", "names the column nope");

      pipeline.source("database.password", "not-the-secret");
      CommandOutput lockedOut = plan(pipeline);
      assertThat(lockedOut.exitCode()).isEqualTo(3);
      assertThat(lockedOut.errors())
          .contains("refused the password")
          .doesNotContain("not-the-secret");

      pipeline.source("page.sise", 1);
      assertThat(plan(pipeline).exitCode()).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @CsvSource({"MYSQL, HUDI_COPY_ON_WRITE", "MONGODB, ICEBERG_MERGE_ON_READ"})
  void theOtherSourcesLoadAsPlanned(SourceKind kind, LakeKind lake) throws Exception {
    Store store = kind.newStore();
    try (Pipeline pipeline = Pipeline.builder().database(store.database()).lake(lake).create()) {
      store.create("items", Entry.Key.ID);
      store.commit(session -> session.insert("items", Entry.range(1, 12_000, 0)));
      pipeline
          .source("chunk.size.rows", 600)
          .source("page.size", 250)
          .sink("loader.file.size", 2000)
          .sink("load.workers", 2)
          .sink("partition.by", "region");

      CommandOutput planned = plan(pipeline, "--json");

      assertThat(planned.exitCode()).as("%s", planned).isZero();
      JsonNode items = table(planned, "items");
      assertThat(items.path("partitions").asInt()).isEqualTo(7);
      assertThat(items.path("key"))
          .map(JsonNode::asText)
          .containsExactly(kind == SourceKind.MONGODB ? "_id" : "id");
      assertLoadsAsPlanned(pipeline.start(), "items", items);

      pipeline.sink("incremental.strategy", "append");
      assertThat(plan(pipeline).exitsWith(1).text())
          .containsSubsequence("Problems:", "was built with incremental.strategy=merge");
    }
  }

  private static void assertLoadsAsPlanned(Pipeline pipeline, String table, JsonNode plan)
      throws IOException {
    pipeline.await("the load of " + table, () -> pipeline.tables().progress(table).isPresent());
    Topic topic = pipeline.topic(table);
    List<Payload> pages =
        topic.messages(Message.ChunkRows.class).stream().map(Message.ChunkRows::payload).toList();
    long rows = pages.stream().mapToLong(Payload::count).sum();
    long bytes = cellBytes(topic);
    long inKafka = topic.records().stream().mapToLong(record -> record.value().length).sum();
    List<File> files;
    try (Stream<Path> all = Files.walk(pipeline.warehouse().resolve("public").resolve(table))) {
      files = all.map(Path::toFile).filter(file -> file.getName().endsWith(".parquet")).toList();
    }
    long inLake = files.stream().mapToLong(File::length).sum();

    assertThat(plan.path("topic").asText()).isEqualTo(topic.name());
    assertThat(topic.messages(Message.LoadEnd.class))
        .map(Message.LoadEnd::chunks)
        .containsExactly(plan.path("chunks").asInt());
    assertThat(plan.path("rows").asLong()).isCloseTo(rows, withinPercentage(10));
    // A row group is cut into equal pages, which may all be below the limit.
    int pageRows = plan.path("pageRows").asInt();
    assertThat(pages.stream().mapToInt(Payload::count).max().orElseThrow())
        .isBetween(pageRows / 2, pageRows);
    assertThat(files)
        .hasSizeBetween(plan.path("fewestFiles").asInt(), plan.path("mostFiles").asInt());
    if (rows > 1000) {
      assertThat(plan.path("rowBytes").asLong()).isCloseTo(bytes / rows, withinPercentage(35));
      assertThat(plan.path("topicBytes").asLong()).isCloseTo(inKafka, withinPercentage(25));
      assertThat(plan.path("lakeBytes").asLong()).isBetween(inLake / 2, inLake * 2);
    }
  }

  private static long cellBytes(Topic topic) {
    Map<Integer, PayloadJoiner> chunks = new HashMap<>();
    CellWriter cells = new CellWriter();
    for (Message.ChunkRows page : topic.messages(Message.ChunkRows.class)) {
      chunks
          .computeIfAbsent(page.chunk(), chunk -> new PayloadJoiner())
          .addRows(
              page.payload(),
              elements -> {},
              rows -> BatchCells.writeRows(rows, 0, rows.size(), cells));
    }
    return cells.toByteArray().length;
  }

  private static JsonNode table(CommandOutput plan, String name) throws IOException {
    return plan.json()
        .path("tables")
        .valueStream()
        .filter(table -> table.path("table").asText().endsWith("." + name))
        .findFirst()
        .orElseThrow();
  }

  private CommandOutput plan(Pipeline pipeline, String... options)
      throws IOException, InterruptedException {
    Path config = folder.resolve("pipeline.json");
    JSON.writeValue(config.toFile(), List.of(pipeline.sourceSettings(), pipeline.sinkSettings()));
    List<String> command =
        new ArrayList<>(
            List.of(
                Archives.projectFolder().resolve("lakeferry").toString(),
                "plan",
                config.toString()));
    command.addAll(List.of(options));
    return CommandOutput.of(command, folder);
  }
}
