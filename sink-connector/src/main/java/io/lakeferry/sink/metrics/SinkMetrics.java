package io.lakeferry.sink.metrics;

import io.lakeferry.common.metrics.Metric;
import io.lakeferry.common.metrics.Readings;
import io.lakeferry.common.metrics.TaskBeans;
import io.lakeferry.sink.work.WorkDir;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One sink task's metrics. */
public final class SinkMetrics implements AutoCloseable {
  private static final long NEWS_MS = 2000;

  private final InstantSource clock;
  private final TaskBeans beans = new TaskBeans();
  private final Set<SinkTableMetrics> shown = ConcurrentHashMap.newKeySet();
  private volatile boolean news;
  private long nextNewsAt;

  public SinkMetrics(InstantSource clock) {
    this.clock = clock;
  }

  /** Shows them in JMX from now on. */
  public void publish(String connector, int task, WorkDir workDir) {
    beans.open(
        connector,
        task,
        new Readings()
            .with(Metric.SINK_TASK_TABLES, () -> (long) shown.size())
            .with(
                Metric.SINK_TASK_TABLES_SET_ASIDE,
                () -> shown.stream().filter(SinkTableMetrics::isSetAside).count())
            .with(Metric.SINK_TASK_WORK_DIR_BYTES, workDir::usedBytes)
            .with(Metric.SINK_TASK_WORK_DIR_MAX_BYTES, workDir::maxBytes));
  }

  /** Metrics for a topic's table, which nobody sees before {@link SinkTableMetrics#show}. */
  public SinkTableMetrics table(String topic) {
    return new SinkTableMetrics(this, clock, topic);
  }

  void add(SinkTableMetrics table, String... labels) {
    shown.add(table);
    beans.add(table.readings(), labels);
  }

  void remove(SinkTableMetrics table) {
    shown.remove(table);
    beans.remove(table.readings());
    heardNews();
  }

  void heardNews() {
    news = true;
  }

  /** Whether the notes are worth storing before Connect's own interval is up. */
  public boolean takeNews() {
    if (!news || clock.millis() < nextNewsAt) {
      return false;
    }
    news = false;
    nextNewsAt = clock.millis() + NEWS_MS;
    return true;
  }

  /** Each topic's {@link OffsetNote}. */
  public Map<String, String> notes() {
    Map<String, String> notes = new HashMap<>();
    shown.forEach(table -> notes.put(table.topic(), table.note().toJson()));
    return notes;
  }

  @Override
  public void close() {
    beans.close();
  }
}
