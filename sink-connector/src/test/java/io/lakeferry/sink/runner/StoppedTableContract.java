package io.lakeferry.sink.runner;

import static io.lakeferry.sink.lake.TestRows.PEOPLE;
import static io.lakeferry.sink.lake.TestRows.cells;
import static io.lakeferry.sink.lake.TestRows.people;
import static io.lakeferry.sink.lake.TestRows.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.config.ConfigProblem;
import io.lakeferry.common.model.Change;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.page.Lineage;
import io.lakeferry.common.page.LoadInfo;
import io.lakeferry.common.page.Message;
import io.lakeferry.sink.lake.Lake;
import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.LakeName;
import io.lakeferry.sink.lake.LakeTable;
import io.lakeferry.sink.metrics.OffsetNote;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a sink task says of tables that cannot go on, in a real lake that ignores case. */
public abstract class StoppedTableContract {
  private static final TableId LOWER = new TableId("public", "t");
  private static final TableId UPPER = new TableId("public", "T");
  private static final String LOWER_TOPIC = "shop.pages.public.t";
  private static final String UPPER_TOPIC = "shop.pages.public.T";

  private LakeFixture fixture;
  private TestSink sink;
  private TestSink otherTask;
  private RuntimeException outage;

  protected abstract LakeFixture openFixture(Path folder);

  @BeforeEach
  void open(@TempDir Path folder) {
    fixture = openFixture(folder);
    sink = new TestSink(folder.resolve("spool"), FoldingLake::new);
    otherTask = new TestSink(folder.resolve("other"), FoldingLake::new);
    // The lake stamps its commits with the real time.
    sink.letPass(System.currentTimeMillis());
  }

  @AfterEach
  void close() {
    sink.close();
    otherTask.close();
    fixture.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"false", "true"})
  void ofTwoTablesWithOneLakeNameTheFirstGoesOn(String takeover) {
    start(sink, "table.takeover", takeover);
    start(otherTask, "table.takeover", takeover);
    List<Message> late = load(3, 5);
    otherTask.send(UPPER, late.subList(0, 2));
    otherTask.catchUp();
    sink.send(LOWER, load(2, 1));
    sink.catchUp();
    otherTask.send(UPPER, late.subList(2, late.size()));
    otherTask.catchUp();
    sink.send(LOWER, List.of(insert(1)));
    sink.catchUp();
    otherTask.catchUp();

    assertThat(fixture.rows()).containsExactlyInAnyOrderElementsOf(rows(people(0, 2)));
    assertThat(sink.note(LOWER_TOPIC).phase()).isEqualTo("streaming");
    assertSetAside(otherTask.note(UPPER_TOPIC), "a mirror of public.t", "public.T.table.name");
  }

  @Test
  void anIdleTableNoticesThatItWasTakenOver() {
    start(sink);
    sink.send(LOWER, load(2, 1));
    sink.catchUp();
    start(otherTask, "tables.public.T.table.takeover", "true");
    otherTask.send(UPPER, load(3, 5));
    otherTask.catchUp();
    sink.catchUp();

    assertThat(fixture.rows()).hasSize(5);
    assertSetAside(sink.note(LOWER_TOPIC), "a mirror of public.T");
  }

  @Test
  void aClashIsStillTheReasonOnceTheLoadHasLeftTheTopic() {
    start(sink, "table.error.mode", "fail");
    sink.send(LOWER, load(2, 1));
    sink.catchUp();
    sink.send(UPPER, List.of(insert(1)));
    sink.catchUp();

    assertSetAside(sink.note(UPPER_TOPIC), "a mirror of public.t");
    assertThat(sink.note(LOWER_TOPIC).phase()).isEqualTo("streaming");
  }

  @Test
  void ofTwoTopicsOfRecordsWithOneLakeNameOneGoesOn() {
    start(sink, "table.takeover", "true");
    sink.send("east.public.t", Map.of("id", 1L));
    sink.send("west.public.T", Map.of("id", 2L));
    sink.catchUp();

    assertThat(fixture.rows()).containsExactly(List.of(1L));
    assertThat(sink.note("east.public.t").phase()).isEqualTo("streaming");
    assertSetAside(sink.note("west.public.T"), "a mirror of public.t", "table.name");
  }

  @Test
  void aStoppedTableNeverLooksHealthyAfterARestart() {
    start(sink);
    sink.send(LOWER, load(2, 1));
    sink.catchUp();
    sink.send(LOWER_TOPIC, "no page");

    start(sink);
    for (int second = 0; second < 30; second++) {
      sink.pollAfter(1000);
      OffsetNote note = sink.note(LOWER_TOPIC);
      assertThat(note.phase()).isIn("opening", "retrying", "set_aside");
      assertThat(note.trouble() == null).isEqualTo(note.phase().equals("opening"));
    }
    assertSetAside(sink.note(LOWER_TOPIC), "is not a valid page");
  }

  @Test
  void aTableWithoutAReadablePageIsNamedAfterItsTopic() {
    start(sink);
    sink.send(LOWER_TOPIC, "no page");
    sink.catchUp();

    OffsetNote note = sink.note(LOWER_TOPIC);
    assertThat(new TableId(note.schema(), note.table())).isEqualTo(LOWER);
    assertSetAside(note, "is not a valid page");
  }

  @Test
  void retriesNameTheirCauseAndRemedyButNoPassword() {
    outage = new IllegalStateException("No route to\njdbc:db://me:hunter2@host?password=hunter2");
    start(sink);
    sink.send(LOWER, load(2, 1));
    sink.send("east.public.u", Map.of("id", 1L));
    sink.pollAfter(1000);
    sink.pollAfter(1000);

    for (String topic : List.of(LOWER_TOPIC, "east.public.u")) {
      assertThat(sink.note(topic).phase()).isEqualTo("retrying");
      assertThat(sink.note(topic).trouble())
          .contains("Cannot write table public.", "No route to jdbc", "Check that the catalog")
          .doesNotContain("hunter2");
    }
    outage = null;
    sink.catchUp();
    assertThat(sink.note(LOWER_TOPIC).phase()).isEqualTo("streaming");
    assertThat(sink.note(LOWER_TOPIC).trouble()).isNull();
  }

  @Test
  void restartsDoNotPutOffACommitOfPages() {
    start(sink);
    sink.send(LOWER, load(2, 1));
    runFor(5);
    sink.send(LOWER, List.of(insert(1)));

    assertCommitsDespiteRestarts(2);
  }

  @Test
  void norTheFirstCommitOfRecords() {
    sink.send("east.public.t", Map.of("id", 1L));

    assertCommitsDespiteRestarts(1);
  }

  @Test
  void anOverdueCommitWaitsWhileRecordsKeepComingAndNoLonger() {
    start(sink);
    sink.send(LOWER, load(2, 1));
    runFor(5);
    sink.letPass(3_600_000);
    start(sink);

    for (int id = 1; id <= 6; id++) {
      sink.send(LOWER, List.of(insert(id)));
      sink.pollAfter(100);
    }
    assertThat(fixture.versions()).isOne();

    sink.pollAfter(200);
    assertThat(fixture.versions()).isEqualTo(2);
  }

  /** The interval is ten minutes, and no task lives for more than four. */
  private void assertCommitsDespiteRestarts(int versions) {
    for (int restart = 0; restart < 3; restart++) {
      assertThat(fixture.versions()).isEqualTo(versions - 1);
      start(sink, "commit.interval.ms", "600000");
      runFor(240);
    }
    assertThat(fixture.versions()).isEqualTo(versions);
  }

  private void runFor(int seconds) {
    for (int poll = 0; poll < 10; poll++) {
      sink.pollAfter(seconds * 100L);
    }
  }

  private static void start(TestSink task, String... keyAndValue) {
    Map<String, String> config = new HashMap<>(Map.of("table.error.mode", "isolate"));
    if (keyAndValue.length > 0) {
      config.put(keyAndValue[0], keyAndValue[1]);
    }
    task.start(config);
  }

  private static void assertSetAside(OffsetNote note, String... words) {
    assertThat(note.phase()).isEqualTo("set_aside");
    assertThat(note.trouble()).contains(words);
  }

  private static List<Message> load(long id, int rows) {
    return TestPages.load(
        new Message.LoadBegin(
            new Lineage(1, id, id),
            LogPosition.of(10),
            LogPosition.of(10),
            PEOPLE,
            LoadInfo.cdc(id, 0)),
        people(0, rows),
        0);
  }

  /** The first change after load 2. */
  private static Message insert(long id) {
    return TestPages.transaction(
        new Lineage(1, 2, 2), 10, 20, PEOPLE, new Change.Insert(cells(id, "p" + id)));
  }

  private final class FoldingLake implements Lake {
    private final Lake lake = fixture.lake(Map.of());

    @Override
    public LakeTable table(LakeName name, TableId source) {
      if (outage != null) {
        throw outage;
      }
      String folded = name.table().toLowerCase(Locale.ROOT);
      return lake.table(new LakeName(name.namespace(), folded), source);
    }

    @Override
    public List<ConfigProblem> validate() {
      return lake.validate();
    }

    @Override
    public void close() {
      lake.close();
    }
  }
}
