package io.lakeferry.it.postgres;

import static io.lakeferry.it.postgres.SourceFixture.T;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lakeferry.common.TableException;
import io.lakeferry.common.config.Problem;
import io.lakeferry.common.model.TableId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables that cannot be mirrored are named, and the statement in the message fixes them. */
class RefusalsIT {
  private final SourceFixture source = new SourceFixture();

  @AfterEach
  void close() {
    source.close();
  }

  private void create(String ddl) {
    source.sql.execute(
        ddl.replace("KEYED", "CREATE TABLE t (id int PRIMARY KEY, v text)")
            .replace(
                "PARTED",
                "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE p PARTITION OF t DEFAULT")
            .replace("PUBLISH", "CREATE PUBLICATION " + source.name()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          REPLICA IDENTITY FULL      | CREATE TABLE t (id int)
          REPLICA IDENTITY FULL      | CREATE TABLE t (id int PRIMARY KEY DEFERRABLE)
          USING INDEX t_id_key       | CREATE TABLE t (id int NOT NULL UNIQUE)
          REPLICA IDENTITY DEFAULT   | KEYED; ALTER TABLE t REPLICA IDENTITY NOTHING
          partition public.p has no  | PARTED; ALTER TABLE p REPLICA IDENTITY NOTHING
          partition public.p lacks   | PARTED; ALTER TABLE t REPLICA IDENTITY FULL
          public.p REPLICA IDENTITY  | CREATE TABLE t (id int) PARTITION BY LIST (id); CREATE TABLE p PARTITION OF t DEFAULT
          it is unlogged             | KEYED; ALTER TABLE t SET UNLOGGED
          public.p is unlogged       | PARTED; ALTER TABLE p SET UNLOGGED
          omits some kinds of change | KEYED; PUBLISH FOR TABLE t WITH (publish = 'insert, update, delete')
          publish_via_partition_root | PARTED; PUBLISH FOR TABLE t
          filters its rows           | KEYED; PUBLISH FOR TABLE t WHERE (id > 5)
          filters its rows           | KEYED; PUBLISH FOR TABLE t (id)
          """)
  void theProposedStatementFixesTheTable(String cause, String ddl) {
    assumeTrue(source.sql.server().major() >= 15 || !cause.startsWith("filters"));
    create(ddl);
    String reason = source.refusal(T);
    assertThat(reason).contains("public.t", cause);
    assertThatThrownBy(() -> source.database().log().include(T))
        .isInstanceOf(TableException.class)
        .hasMessage(reason);
    source.follow(reason);
    source.database().log().include(T);
    assertThat(source.usable(T).logged()).isPresent();
    source.sql.execute("INSERT INTO t VALUES (1)", "UPDATE t SET id = 2", "DELETE FROM t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          it is a foreign table       | CREATE FOREIGN TABLE t (id int) SERVER s
          public.p is a foreign table | CREATE TABLE t (id int) PARTITION BY LIST (id); CREATE FOREIGN TABLE p PARTITION OF t DEFAULT SERVER s
          omits generated column id   | CREATE TABLE t (v int, id int GENERATED ALWAYS AS (v) STORED PRIMARY KEY)
          no columns                  | CREATE TABLE t (); ALTER TABLE t REPLICA IDENTITY FULL
          """)
  void someTablesHaveToBeLeftOut(String cause, String ddl) {
    create("CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w; " + ddl);
    assertThat(source.refusal(T)).contains("public.t", cause, "table.exclude.list");
  }

  @Test
  void aUserWhoCannotSeeEveryRow() {
    TableId table = new TableId("Private", "My Table");
    create(
        """
        CREATE SCHEMA "Private"; CREATE TABLE "Private"."My Table" (id int PRIMARY KEY);
        INSERT INTO "Private"."My Table" VALUES (1); ALTER TABLE "Private"."My Table" ENABLE ROW LEVEL SECURITY""");
    source.loginAs("");
    assertThat(source.refusal(table)).contains("Private.My Table", "may not read it");
    source.follow(source.refusal(table));
    assertThat(source.refusal(table)).contains("row-level security");
    source.follow(source.refusal(table));
    assertThat(source.readAll(table, source.plan(table)).get(0)).hasSize(1);
  }

  @Test
  void aPartitionWhoseChangesGoByItsParentsName() {
    create("PARTED; PUBLISH FOR ALL TABLES WITH (publish_via_partition_root)");
    source.set("table.include.list", "public.p");
    assertThat(source.refusal(new TableId("public", "p"))).contains("under the name of public.t");
  }

  @Test
  void aGeneratedColumnInTheIdentityNeverBreaksTheApplicationsUpdates() {
    create(
        "KEYED; ALTER TABLE t ADD twice int GENERATED ALWAYS AS (id * 2) STORED, REPLICA IDENTITY FULL");
    if (source.sql.server().major() >= 18) {
      assertThat(source.refusal(T)).contains("generated column twice");
      create("PUBLISH WITH (publish_generated_columns = stored)");
    }
    source.database().log().include(T);
    assertThat(source.shape(T).column("twice").isPresent())
        .isEqualTo(source.sql.server().major() >= 18);
    source.sql.execute("INSERT INTO t VALUES (1)", "UPDATE t SET id = 2");
  }

  @Test
  void aKeyOutsideTheReplicaIdentity() {
    create("KEYED");
    source.set("tables.public.t.primary.key", "v");
    assertThat(source.refusal(T)).contains("does not hold the key (v)");
    source.follow(source.refusal(T));
    assertThat(source.shape(T).key()).containsExactly("v");
  }

  @ParameterizedTest
  @CsvSource({
    "primary.key,                    nope,          names nope",
    "tables.public.t.primary.key,    'id,nope',     names nope",
    "chunk.column,                   nope,          names nope",
    "tables.public.t.chunk.column,   doc,           has no order",
    "tables.public.t.type.hints,     nope:string,   names nope",
    "type.hints,                     doc:long,      does not suit column doc",
    "chunk.strategy,                 numeric_range, cannot split column id of type uuid"
  })
  void aSettingThatDoesNotSuitTheTable(String setting, String value, String cause) {
    create("CREATE TABLE t (id uuid PRIMARY KEY, doc json)");
    assertThat(source.set(setting, value).refusal(T)).contains("public.t", setting, cause);
    assertThat(source.database().validate()).extracting(Problem::setting).containsExactly(setting);
  }

  @Test
  void chunkSettingsThatWouldHaveNoEffect() {
    create("KEYED");
    assertThat(source.set("chunk.strategy", "ctid").set("chunk.column", "v").refusal(T))
        .contains("has no use");
    create("ALTER TABLE t DROP id, REPLICA IDENTITY FULL");
    assertThat(source.plan(T).size()).isOne();
    assertThat(source.set("tables.public.t.chunk.strategy", "ctid").refusal(T))
        .contains("one chunk");
  }
}
