package io.lakeferry.it.benchmark;

/** A figure whose median has to stay on one side of a bound. */
enum Target {
  WARM_TRIPS("Load of trips, warm: times the copy's speed", true, 1),
  COLD_TRIPS("Load of trips, cold: times the copy's speed", true, 0.8),
  WARM_LINEITEM("Load of lineitem, warm: times the copy's speed", true, 1),
  COLD_LINEITEM("Load of lineitem, cold: times the copy's speed", true, 0.8),
  FLINK_LOAD("Load: times Flink CDC's speed", true, 5),
  FLINK_BACKLOG("Backlog: times Flink CDC's speed", true, 2.5),
  SINK_SHARE("Load of trips, warm: the sink's percent of the worker's CPU", false, 20),
  RESTART("Restart: first commit, s", false, 3),
  POSTGRES_LOAD("PostgreSQL load: times the peer's speed", true, 15),
  MYSQL_LOAD("MySQL load: times the peer's speed", true, 10),
  MONGODB_LOAD("MongoDB load: times the peer's speed", true, 10),
  BACKLOG("Backlog: times the peer's speed", true, 5),
  LATENCY("Commit to visible: p99, s", false, 1),
  ICEBERG_INTEGER_BATCH("Batch, Iceberg, integer keys: large table's time to small's", false, 2),
  ICEBERG_UUID_BATCH("Batch, Iceberg, UUID keys: large table's time to small's", false, 2),
  HUDI_INTEGER_BATCH("Batch, Hudi, integer keys: large table's time to small's", false, 2),
  HUDI_UUID_BATCH("Batch, Hudi, UUID keys: large table's time to small's", false, 2),
  LOAD_GROWTH("Load: large table's time to small's", false, 11),
  LOAD_CPU_GROWTH("Load: large table's CPU to small's", false, 11),
  WORKER_SHARE("Two source workers: the busier one's percent of their CPU", false, 60);

  final String figure;
  private final boolean atLeast;
  private final double bound;

  Target(String figure, boolean atLeast, double bound) {
    this.figure = figure;
    this.atLeast = atLeast;
    this.bound = bound;
  }

  boolean isMetBy(double value) {
    return atLeast ? value >= bound : value <= bound;
  }

  String wording() {
    return (atLeast ? "at least " : "at most ") + Figures.text(bound);
  }
}
