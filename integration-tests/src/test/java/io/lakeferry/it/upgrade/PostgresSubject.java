package io.lakeferry.it.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.it.HudiTables;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.SharedPostgres;
import io.lakeferry.it.SourceRows;
import java.util.List;

/** Tables whose stored shapes a later release may read otherwise. */
final class PostgresSubject extends Subject {
  PostgresSubject(Pipeline.Builder builder) {
    super(
        builder,
        SharedPostgres.newDatabase(),
        "orders",
        "events",
        "keyless",
        "codes",
        "slim",
        "people");
    pipeline.execute(
        "CREATE TYPE mood AS ENUM ('new', 'paid')",
        "CREATE TABLE orders (id int PRIMARY KEY, state mood NOT NULL DEFAULT 'new', total int)",
        "CREATE TABLE events (id int PRIMARY KEY, n int) PARTITION BY RANGE (id)",
        "CREATE TABLE events_low PARTITION OF events FOR VALUES FROM (0) TO (100)",
        "CREATE TABLE events_high PARTITION OF events FOR VALUES FROM (100) TO (200)",
        "CREATE TABLE keyless (id int, n int)",
        "ALTER TABLE keyless REPLICA IDENTITY FULL",
        "CREATE TABLE codes (id int NOT NULL, n int)",
        "ALTER TABLE codes REPLICA IDENTITY FULL",
        "CREATE TABLE slim (id int PRIMARY KEY, gone text DEFAULT 'old', n int, spare int)",
        "CREATE TABLE marks (id int PRIMARY KEY, _deleted boolean)",
        "INSERT INTO marks VALUES (1, true)",
        "CREATE TABLE people (id int PRIMARY KEY, email text, info jsonb)");
    insert(0);
    pipeline
        .source("tables.public.codes.primary.key", "id")
        .source("tables.public.people.mask", "email:md5,info.pin:redact");
  }

  private void insert(int round) {
    String ids = " FROM generate_series(%d, %d) g".formatted(10 * round, 10 * round + 9);
    pipeline.execute(
        "INSERT INTO orders (id, total) SELECT g, g / 4" + ids,
        "INSERT INTO events SELECT g + 100 * (g % 2), 0" + ids,
        "INSERT INTO keyless SELECT g / 2, 0" + ids,
        "INSERT INTO codes SELECT g, 0" + ids,
        "INSERT INTO slim (id, n) SELECT g, 0" + ids,
        "INSERT INTO people SELECT g, g || '@a.org', '{\"pin\": 1}'" + ids);
  }

  @Override
  void migrate() {
    pipeline.execute("ALTER TABLE slim DROP gone");
  }

  /** A column that the earlier release kept stays, and only one that is dropped now goes. */
  @Override
  void assertNewRules() {
    pipeline.execute("ALTER TABLE slim DROP spare");
    pipeline.await("spare to leave", () -> columnsOf("slim") == columnsOf("people"));
    assertThat(pipeline.tables().query("SELECT DISTINCT gone FROM public.slim"))
        .contains(List.of("old"));
    boolean hudi = pipeline.tables() instanceof HudiTables;
    pipeline.await(
        "the idle table's upkeep to rename its column",
        () -> hudi || pipeline.lake().table("marks").schema().findField("_deleted_") != null);
    assertThat(
            pipeline
                .tables()
                .query("SELECT %s FROM public.marks".formatted(hudi ? "_deleted" : "_deleted_")))
        .containsExactly(List.of("true"));
  }

  private int columnsOf(String table) {
    return pipeline.tables().query("SELECT * FROM public." + table).get(0).size();
  }

  @Override
  void write(int round) {
    insert(round);
    pipeline.execute(
        "UPDATE orders SET state = 'paid' WHERE id = " + 10 * round,
        "UPDATE events SET id = id + 100 WHERE id = " + 10 * round,
        "UPDATE people SET email = email || '.uk'");
    for (String table : List.of("events", "keyless", "codes", "slim")) {
      pipeline.execute(
          "UPDATE " + table + " SET n = n + 1 WHERE id % 3 = 0",
          "DELETE FROM " + table + " WHERE id = " + round);
    }
  }

  @Override
  SourceRows expected(String table) {
    return table.equals("people")
        ? new SourceRows(
            List.of("id", "email", "info"),
            pipeline
                .database()
                .query("SELECT id, md5(email), '{\"pin\": \"REDACTED\"}' FROM people"))
        : super.expected(table);
  }
}
