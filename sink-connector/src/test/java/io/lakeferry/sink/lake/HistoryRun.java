package io.lakeferry.sink.lake;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.sink.lake.TableState.Mirrored;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;

/**
 * Commits updates, inserts and deletes to a table of constant size every five simulated seconds,
 * with upkeep after each as in the sink, and measures what that costs.
 */
public final class HistoryRun implements AutoCloseable {
  public static final Duration INTERVAL = Duration.ofSeconds(5);
  public static final int MAX_VERSIONS = 300;
  public static final Duration RETENTION = Duration.ofDays(1);

  /** How long after its retention a file may still be there. */
  public static final Duration DELETION_DELAY = Duration.ofHours(1);

  private static final int ROWS = 10_000;

  /**
   * What a number of commits cost, together with their upkeep.
   *
   * @param commitTime spent on the thread that commits, so without the background's work
   * @param cpuTime of the whole process, with the background's work
   * @param versions the newest versions at the end
   * @param files the stored files at the end
   */
  public record Cost(
      long maxMetadataBytes,
      Duration commitTime,
      Duration cpuTime,
      long requests,
      int versions,
      int files) {}

  private final Random random = new Random(1);
  private final List<Object[]> rows = new ArrayList<>(TestRows.people(0, ROWS));
  private final Map<String, Instant> lastCurrent = new HashMap<>();
  private final Map<String, Instant> firstUnneeded = new HashMap<>();
  private final MeteredLake lake;
  private final LakeTable table;
  private volatile Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
  private TableState state;
  private long nextId = ROWS;
  private long position = 1;

  /** Opens the lake on the run's clock, and loads the table. */
  public HistoryRun(Function<InstantSource, MeteredLake> opener) {
    lake = opener.apply(() -> now);
    table = lake.fixture().table(Map.of("commit.interval.ms", "" + INTERVAL.toMillis()));
    lake.fixture().load(table, TestRows.PEOPLE, rows);
    state = table.read();
  }

  /** Makes this many commits, and then checks which files are stored. */
  public Cost commit(int count) {
    long requests = 0;
    long maxMetadataBytes = 0;
    long commitNanos = 0;
    Duration cpuBefore = cpuTime();
    for (int i = 0; i < count; i++) {
      now = now.plus(INTERVAL);
      TestChanges changes = nextChanges();
      long requestsBefore = lake.requests();
      long start = System.nanoTime();
      try (TableEdit edit = table.change()) {
        edit.merge(changes);
        edit.commit(state, TestRows.progress(++position));
      }
      state = new Mirrored(TestRows.progress(position));
      table.upkeep(state);
      commitNanos += System.nanoTime() - start;
      lake.runBackground();
      requests += lake.requests() - requestsBefore;
      maxMetadataBytes = Math.max(maxMetadataBytes, lake.metadataBytes());
    }
    Duration cpuTime = cpuTime().minus(cpuBefore);
    return new Cost(
        maxMetadataBytes,
        Duration.ofNanos(commitNanos),
        cpuTime,
        requests,
        lake.newestVersions(),
        checkFiles());
  }

  /** Leaves the table without commits for this long, and returns how many files are stored then. */
  public int idle(Duration time) {
    now = now.plus(time);
    // A turn starts work in the background, and a later one takes up its result.
    for (int turn = 0; turn < 5; turn++) {
      now = now.plus(Duration.ofMinutes(1));
      table.upkeep(state);
      lake.runBackground();
    }
    return checkFiles();
  }

  public void assertRows() {
    Comparator<List<Object>> byId = Comparator.comparing(row -> (Long) row.get(0));
    assertThat(lake.fixture().rows().stream().sorted(byId).toList())
        .isEqualTo(TestRows.rows(rows).stream().sorted(byId).toList());
  }

  /** Two rows of each kind of change, and none changed twice. */
  private TestChanges nextChanges() {
    TestChanges changes = new TestChanges(TestRows.PEOPLE);
    int[] places = random.ints(0, ROWS).distinct().limit(4).toArray();
    for (int i = 0; i < places.length; i++) {
      Object id = rows.get(places[i])[0];
      if (i % 2 == 0) {
        changes.remove(NetChanges.EVERY_COPY, id);
        id = nextId++;
      }
      Object[] row = TestRows.cells(id, "%08x".formatted(random.nextInt()));
      rows.set(places[i], row);
      changes.upsert(row);
    }
    return changes;
  }

  private int checkFiles() {
    Set<String> stored = lake.storedFiles();
    Set<String> retained = lake.retainedFiles();
    assertThat(retained.stream().filter(file -> !stored.contains(file)))
        .as("missing files of retained versions")
        .isEmpty();

    lake.currentFiles().forEach(file -> lastCurrent.put(file, now));
    lastCurrent.values().removeIf(time -> !time.plus(RETENTION).isAfter(now));
    assertThat(lastCurrent.keySet().stream().filter(file -> !stored.contains(file)).limit(10))
        .as("missing files of queries that began within the retention")
        .isEmpty();

    firstUnneeded.keySet().retainAll(stored);
    stored.stream()
        .filter(file -> !retained.contains(file))
        .forEach(file -> firstUnneeded.putIfAbsent(file, now));
    Instant overdue = now.minus(RETENTION).minus(DELETION_DELAY);
    assertThat(
            firstUnneeded.entrySet().stream().filter(e -> !e.getValue().isAfter(overdue)).limit(10))
        .as("expired files that are still stored")
        .isEmpty();
    return stored.size();
  }

  private static Duration cpuTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  @Override
  public void close() {
    table.close();
    lake.fixture().close();
  }
}
