package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakeferry.it.TestFiles;
import io.lakeferry.testkit.ConnectWorker;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/** A source and a sink on a worker of their own, so that each pipeline meets a cold JVM. */
final class Contender<L extends TripsLake> implements AutoCloseable {
  final Map<String, String> source;
  final Map<String, String> sink;
  final L lake;
  private final Bench bench;
  private final ConnectWorker.Builder blueprint;
  private final String prefix;
  private final String sinkName;
  private ConnectWorker worker;
  private boolean closed;

  /** One timed stretch of work. */
  record Lap(double seconds, Map<String, Double> cpuSeconds, long brokerBytes) {
    /** All but the database's. */
    double ownCpuSeconds() {
      return cpuSeconds.values().stream().mapToDouble(Double::doubleValue).sum()
          - cpuSeconds.get("database");
    }

    double sinkShareOfWorker() {
      return cpuSeconds.get("sink") / (ownCpuSeconds() - cpuSeconds.get("broker"));
    }

    void addTo(Figures figures, String subject, long rows) {
      figures.add(subject + ": s", seconds);
      figures.add(subject + ": rows a second", rows / seconds);
      cpuSeconds.forEach(
          (stage, spent) -> figures.add(subject + ": CPU µs a row, " + stage, spent * 1e6 / rows));
      figures.add(subject + ": broker's bytes a row", (double) brokerBytes / rows);
    }
  }

  Contender(
      Bench bench,
      ConnectWorker.Builder blueprint,
      Map<String, String> source,
      Map<String, String> sink,
      L lake) {
    this.bench = bench;
    this.blueprint = blueprint;
    this.source = source;
    this.sink = sink;
    this.lake = lake;
    prefix = source.get("topic.prefix");
    sinkName = prefix.replace("src", "snk");
  }

  String prefix() {
    return prefix;
  }

  /** Adds settings to the source, and returns this pipeline. */
  Contender<L> withSource(Map<String, String> settings) {
    source.putAll(settings);
    return this;
  }

  Contender<L> withSink(Map<String, String> settings) {
    sink.putAll(settings);
    return this;
  }

  void heap(String size) {
    blueprint.heap(size);
  }

  /** Further tasks learn of a load from the stored offsets. */
  Contender<L> flushingOffsetsEverySecond() {
    blueprint.property("offset.flush.interval.ms", "1000");
    return this;
  }

  /** Starts a further worker of the same cluster, which the caller closes. */
  ConnectWorker startAnotherWorker() {
    return blueprint.start(TestFiles.log(prefix + "-other"));
  }

  /** Closes another pipeline, and takes its worker with all that its compiler has learnt. */
  void takeWorkerOf(Contender<?> other) {
    other.worker.client().delete(other.prefix);
    other.worker.client().delete(other.sinkName);
    worker = other.worker;
    other.worker = null;
    other.close();
  }

  /** From creating the connectors until the lake has the rows. */
  Lap load(long rows) {
    return load(lake::writtenRows, rows);
  }

  Lap load(LongSupplier progress, long goal) {
    if (worker == null) {
      worker = blueprint.start(TestFiles.log(prefix));
    }
    Lap lap = time(this::configure, progress, goal);
    assertThat(progress.getAsLong()).isEqualTo(goal);
    return lap;
  }

  /** Creates the connectors, or gives them the current settings. */
  void configure() {
    if (worker == null) {
      worker = blueprint.start(TestFiles.log(prefix));
    }
    worker.client().put(prefix, source);
    worker.client().put(sinkName, sink);
  }

  void stopConnectors() {
    worker.client().stop(prefix);
    worker.client().stop(sinkName);
  }

  /** What follows meets a cold JVM. */
  void restartWorker() {
    worker.restart();
  }

  /** From resuming the connectors until the progress reaches the goal. */
  Lap resume(LongSupplier progress, long goal) {
    return time(() -> List.of(prefix, sinkName).forEach(worker.client()::resume), progress, goal);
  }

  /** The same for the sink alone, whose source has done its work. */
  Lap resumeSink(LongSupplier progress, long goal) {
    return time(() -> worker.client().resume(sinkName), progress, goal);
  }

  /** Resumes the source alone, and stops it again once the condition holds. */
  void runSourceUntil(Callable<Boolean> done) {
    worker.client().resume(prefix);
    await().atMost(Duration.ofMinutes(10)).pollInterval(Duration.ofSeconds(1)).until(done);
    worker.client().stop(prefix);
  }

  Lap time(Runnable start, LongSupplier progress, long goal) {
    long bytesBefore = bench.brokerBytes(prefix);
    CpuMeter cpu = new CpuMeter(worker.pid(), bench.broker.pid());
    AtomicInteger looks = new AtomicInteger();
    long began = System.nanoTime();

    start.run();
    await()
        .pollInSameThread()
        .atMost(Duration.ofHours(1))
        .pollInterval(Duration.ofMillis(100))
        .until(
            () -> {
              long reached = progress.getAsLong();
              // Looking costs processor time, which the pipeline needs.
              if (looks.incrementAndGet() % 10 == 0) {
                cpu.sample();
              }
              if (looks.get() % 50 == 0) {
                checkRunning();
              }
              return reached >= goal;
            });
    double seconds = (System.nanoTime() - began) / 1e9;
    return new Lap(seconds, cpu.seconds(), bench.brokerBytes(prefix) - bytesBefore);
  }

  private void checkRunning() {
    assertThat(worker.client().failure(prefix).or(() -> worker.client().failure(sinkName)))
        .isEmpty();
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (lake;
        ConnectWorker running = worker) {
      // A profiler writes its file at a clean exit.
      if (Options.PROFILER != null && running != null && running.isAlive()) {
        running.stop();
      }
    }
    bench.remove(prefix);
  }
}
