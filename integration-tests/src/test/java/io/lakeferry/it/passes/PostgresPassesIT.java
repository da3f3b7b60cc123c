package io.lakeferry.it.passes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakeferry.cli.servers.PostgresServer;
import io.lakeferry.it.SharedPostgres;
import io.lakeferry.it.SourceDatabase;
import io.lakeferry.it.TestDatabase;
import io.lakeferry.source.DatabaseKind;
import io.lakeferry.source.postgres.PostgresDatabase;
import io.lakeferry.source.postgres.PostgresSettings;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

class PostgresPassesIT extends SqlPassContract {
  private final PostgresServer server =
      SharedPostgres.likeShared()
          .setting("wal_level", "replica")
          .setting("max_replication_slots", "0")
          .start();

  @AfterAll
  void stop() {
    server.close();
  }

  @Override
  DatabaseKind kind() {
    return new DatabaseKind(PostgresSettings.SPEC, PostgresDatabase::new);
  }

  @Override
  SourceDatabase newDatabase() {
    return TestDatabase.create(server);
  }

  @Override
  Map<String, String> settings(SourceDatabase database) {
    Map<String, String> settings = ((TestDatabase) database).connectionSettings();
    settings.put("table.include.list", "public\\..*");
    return settings;
  }

  @Test
  void whatOnlyTheLogNeedsIsRefusedAndWhatItOmitsIsRead() {
    events.execute(
        "ALTER TABLE t SET UNLOGGED, REPLICA IDENTITY NOTHING, ADD twice bigint GENERATED ALWAYS AS (2 * id) STORED");
    assertThat(rig.start().pass().begin().schema().indexOf("twice")).isEqualTo(3);
    assertThat(rig.set("chunk.strategy", "ctid").problems()).contains("move a row between chunks");
    assertThat(rig.set("slot.name", "s").problems()).contains("slot.name has no effect");
  }

  @Test
  void pagesThatFillByTheirBytesCountTowardsTheLimit() {
    events.execute(
        "ALTER TABLE t ALTER note TYPE text",
        "INSERT INTO t SELECT i, NULL, repeat('x', 250000) FROM generate_series(1, 9) i");
    assertThat(rig.set("yield.limit", 2).start().pass().ids()).isEqualTo(range(1, 4));
  }

  @Test
  void anotherDatabaseIsNoticed() {
    rig.start().pass();
    assertThatThrownBy(rig.set("database.dbname", "postgres").start()::pass)
        .hasMessageContaining("its connection settings now lead to");
  }
}
