package io.lakeferry.it;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A table {@code items} that can be keyed in several ways, and transactions that churn it. */
public final class Items {
  private static final String VALUES =
      "SELECT n, 'r' || n % 7, md5(n::text)::uuid, md5(random()::text), n / 100.0, now()";

  private Items() {}

  /** The key is any of {@code id}, {@code code} (a uuid) and {@code region} (text, not unique). */
  public static void create(TestDatabase database, String key, int rows) {
    database.execute(
        "CREATE TABLE items (id bigint NOT NULL, region text, code uuid, note text,"
            + " price numeric(12,2), changed_at timestamptz, PRIMARY KEY (%s))".formatted(key),
        "INSERT INTO items " + VALUES + " FROM generate_series(1, " + rows + ") n",
        "CREATE INDEX ON items (id)",
        "ANALYZE items");
  }

  /** Inserts before, inside and after the keys' range, updates, changes keys and deletes. */
  public static Traffic churn(TestDatabase database, int rows) {
    AtomicLong fresh =
        new AtomicLong(database.queryLong("SELECT coalesce(max(abs(id)), 0) FROM items") + rows);
    return new Traffic(
        database,
        random -> {
          long inserted =
              random.nextBoolean() ? 1 + random.nextInt(rows) : -fresh.incrementAndGet();
          long moved = fresh.incrementAndGet();
          return List.of(
              "INSERT INTO items "
                  + VALUES
                  + " FROM (SELECT "
                  + inserted
                  + " n) one ON CONFLICT DO NOTHING",
              "UPDATE items SET note = md5(note), price = price + 1, changed_at = now()"
                  + " WHERE id IN (%d, %d)".formatted(random.nextInt(rows), random.nextInt(rows)),
              "UPDATE items SET id = %d, code = md5('%d')::uuid WHERE id = %d"
                  .formatted(moved, moved, random.nextInt(rows)),
              "DELETE FROM items WHERE id = " + random.nextInt(rows));
        });
  }

  /** Starts the pipeline on a new table, and checks the lake after the load and after changes. */
  public static void mirror(Pipeline pipeline) {
    int rows = 2000;
    create(pipeline.database(), "id", rows);
    pipeline.start().awaitLakeEqualsSource("items");
    // A second round deletes from files that already have deletes.
    for (int round = 0; round < 2; round++) {
      try (Traffic traffic = churn(pipeline.database(), rows)) {
        traffic.awaitMore(20);
      }
      pipeline.awaitLakeEqualsSource("items");
    }
  }
}
