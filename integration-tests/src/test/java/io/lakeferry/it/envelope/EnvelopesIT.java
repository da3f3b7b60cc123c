package io.lakeferry.it.envelope;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.it.Pipeline;
import io.lakeferry.it.SourceDatabase;
import io.lakeferry.it.SourceRows;
import io.lakeferry.it.StockCluster;
import io.lakeferry.it.Traffic;
import io.lakeferry.it.store.Entry;
import io.lakeferry.it.store.SourceKind;
import io.lakeferry.it.store.Store;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.iceberg.data.Record;
import org.apache.kafka.connect.data.Struct;
import org.bson.Document;
import org.junit.jupiter.api.Test;

/** The sources with {@code record.format=debezium}, and consumers that are not Lakeferry's. */
class EnvelopesIT {
  private static final int ENTRIES = 300;
  private static final List<String> COMPARED = List.of("id", "amount", "revision");

  /** The three run side by side, as each mostly waits. */
  @Test
  void aConsumerThatUpsertsByKeyEndsEqualToEachDatabaseDespiteRestarts() {
    CompletableFuture.allOf(
            Stream.of(SourceKind.POSTGRES, SourceKind.MYSQL, SourceKind.MONGODB)
                .map(
                    kind ->
                        CompletableFuture.runAsync(
                            () -> mirror(kind.newStore()),
                            job -> new Thread(job, kind.name()).start()))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }

  private static void mirror(Store store) {
    SourceDatabase database = store.database();
    String table = database.schema() + ".t";
    try (Pipeline pipeline = Pipeline.builder().database(database).create()) {
      store.create("t", Entry.Key.REGION_AND_ID);
      store.commit(session -> session.insert("t", Entry.range(1, ENTRIES, 5)));
      pipeline
          .source("record.format", "debezium")
          .source("tasks.max", 2)
          .source("extract.parallelism", 2)
          .source("chunk.size.rows", 40)
          .source("topic.creation.default.partitions", 3);
      AtomicLong revision = new AtomicLong(ENTRIES);
      try (Traffic traffic =
          new Traffic(
              store, (session, random) -> change(session, random, revision.incrementAndGet()))) {
        pipeline.startSource();
        for (String op : List.of("r", "u")) {
          pipeline.await(
              "op " + op + " in " + table,
              () -> Wire.JSON.events(pipeline, table).stream().anyMatch(e -> e.op().equals(op)));
          pipeline.connect().restart(pipeline.sourceName());
        }
        traffic.awaitMore(30);
      }
      SourceRows rows = database.rows(database.schema(), "t");
      List<String> expected =
          rows.rows().stream()
              .map(
                  row ->
                      COMPARED.stream()
                          .map(c -> row.get(rows.columns().indexOf(c)))
                          .toList()
                          .toString())
              .sorted()
              .toList();
      pipeline.await(
          "the consumer of " + table + " to equal the source",
          () -> upserted(Wire.JSON.events(pipeline, table)).equals(expected));
    }
  }

  private static void change(Store.Session session, Random random, long revision) {
    long id = 1 + random.nextInt(ENTRIES);
    switch (random.nextInt(12)) {
      case 0 -> session.delete("t", id);
      case 1 -> session.insert("t", new Entry(revision, 1, revision));
      case 2 -> session.update("t", id, new Entry(revision, 2, revision));
      default -> session.update("t", id, new Entry(id, random.nextInt(1000), revision));
    }
  }

  private static List<String> upserted(List<Wire.Event> events) {
    Map<Struct, String> rows = new HashMap<>();
    for (Wire.Event event : events) {
      Object after = event.value() == null ? null : event.value().get("after");
      if (after instanceof Struct row) {
        rows.put(event.key(), COMPARED.stream().map(row::get).toList().toString());
      } else if (after instanceof String json) {
        rows.put(
            event.key(), COMPARED.stream().map(Document.parse(json)::getLong).toList().toString());
      } else {
        rows.remove(event.key());
      }
    }
    return rows.values().stream().sorted().toList();
  }

  @Test
  void apachesIcebergSinkTakesThemAndATableSetAsideFailsTheTask() {
    try (Pipeline pipeline = Pipeline.builder().cluster(StockCluster.shared()).create()) {
      pipeline.execute(
          "CREATE TABLE orders (id int PRIMARY KEY, total numeric(8,2) NOT NULL, note text)",
          "INSERT INTO orders SELECT n, n * 1.25, 'n' || n FROM generate_series(1, 200) n",
          "CREATE TABLE notes (id int PRIMARY KEY, n int, secret text, body text)",
          "ALTER TABLE notes ALTER body SET STORAGE EXTERNAL",
          "INSERT INTO notes VALUES (1, 0, 'hush', repeat('x', 9000))");
      pipeline
          .source("record.format", "debezium")
          .source("envelope.error.grace.ms", 0)
          .source("tables.public.notes.sql.exclude.columns", "secret")
          .source("transforms", "stamp")
          .source("transforms.stamp.type", "org.apache.kafka.connect.transforms.InsertHeader")
          .source("transforms.stamp.header", "site")
          .source("transforms.stamp.value.literal", "north")
          .startSource();
      pipeline.connect().put(pipeline.sinkName(), apachesSink(pipeline));
      pipeline.await("the load", () -> Wire.JSON.events(pipeline, "public.orders").size() == 200);
      pipeline.await("the notes", () -> Wire.JSON.events(pipeline, "public.notes").size() == 1);
      pipeline.execute(
          "UPDATE orders SET total = -total, note = NULL WHERE id <= 20",
          "DELETE FROM orders WHERE id > 190",
          "UPDATE orders SET id = 1000 WHERE id = 50",
          "INSERT INTO orders VALUES (2000, 0.01, 'é')",
          "UPDATE notes SET n = 1",
          "ALTER TABLE notes REPLICA IDENTITY FULL",
          "UPDATE notes SET n = 2",
          "TRUNCATE notes");
      List<List<Object>> expected =
          pipeline.database().query("SELECT id, total, note FROM orders ORDER BY id");
      pipeline.await("the latest rows in Iceberg", () -> latestOrders(pipeline).equals(expected));
      checkNotes(pipeline);

      pipeline.execute(
          "ALTER TABLE orders REPLICA IDENTITY NOTHING", "INSERT INTO orders VALUES (3000, 1)");
      assertThat(pipeline.awaitFailure(pipeline.sourceName()))
          .contains("public.orders is set aside", "REPLICA IDENTITY");
    }
  }

  private static void checkNotes(Pipeline pipeline) {
    pipeline.await(
        "the truncate",
        () ->
            Wire.JSON.events(pipeline, "public.notes").stream().anyMatch(e -> e.op().equals("t")));
    List<Wire.Event> events = Wire.JSON.events(pipeline, "public.notes");
    assertThat(events).map(Wire.Event::op).containsExactly("r", "u", "u", "t");
    assertThat(events).map(event -> event.header("site")).containsOnly("north");
    assertThat(events.toString()).doesNotContain("hush");
    assertThat(events.get(1).value().getStruct("after").get("body"))
        .isEqualTo("__debezium_unavailable_value");
    assertThat(events.get(1).header("__lakeferry.unchanged")).isEqualTo("body");
    assertThat(events.get(2).value().getStruct("before").get("n")).isEqualTo(1);
    assertThat(events.get(2).value().getStruct("after").getString("body")).hasSize(9000);
  }

  private static Map<String, String> apachesSink(Pipeline pipeline) {
    Map<String, String> settings = new HashMap<>();
    settings.put("connector.class", "org.apache.iceberg.connect.IcebergSinkConnector");
    settings.put("topics.regex", pipeline.prefix() + "\\.public\\.orders");
    settings.put("transforms", "cdc");
    settings.put("transforms.cdc.type", "org.apache.iceberg.connect.transforms.DebeziumTransform");
    settings.put("iceberg.tables", "public.orders");
    settings.put("iceberg.tables.auto-create-enabled", "true");
    settings.put("iceberg.control.topic", pipeline.prefix() + ".control");
    settings.put("iceberg.control.commit.interval-ms", "1000");
    settings.put("iceberg.control.commit.timeout-ms", "3000");
    settings.put("iceberg.kafka.bootstrap.servers", pipeline.cluster().broker().bootstrapServers());
    settings.put("iceberg.kafka.auto.offset.reset", "earliest");
    settings.put("consumer.override.metadata.max.age.ms", "500");
    pipeline
        .lake()
        .properties()
        .forEach((name, value) -> settings.put("iceberg.catalog." + name, value));
    return settings;
  }

  /** That sink only appends, so the table is each key's last change. */
  private static List<List<Object>> latestOrders(Pipeline pipeline) {
    List<Record> changes = new ArrayList<>();
    if (pipeline.lake().exists("public", "orders")) {
      pipeline.lake().scan("orders", scan -> scan, change -> changes.add(change.copy()));
    }
    changes.sort(Comparator.comparing(change -> (Long) cdc(change, "offset")));
    Map<Object, List<Object>> rows = new TreeMap<>();
    for (Record change : changes) {
      rows.compute(
          change.getField("id"),
          (id, old) ->
              cdc(change, "op").equals("D")
                  ? null
                  : Stream.of("id", "total", "note").map(change::getField).toList());
    }
    return List.copyOf(rows.values());
  }

  private static Object cdc(Record change, String field) {
    return ((Record) change.getField("_cdc")).getField(field);
  }
}
