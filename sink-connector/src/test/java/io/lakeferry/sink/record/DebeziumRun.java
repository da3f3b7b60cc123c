package io.lakeferry.sink.record;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.header.ConnectHeaders;
import org.apache.kafka.connect.sink.SinkRecord;

/**
 * Makes the envelopes of one run of a Debezium connector, for a table with the one column {@code
 * n}. Their fields are as the real connectors fill them in.
 *
 * @param id null for a Debezium that is too old to send one
 */
record DebeziumRun(Log log, String name, String id, boolean keyed, AtomicLong nanos) {
  /** The ways in which a position is stated. */
  enum Log {
    POSTGRES,
    BINLOG,
    MYSQL_GTID,
    MARIADB_GTID,
    MONGODB
  }

  static DebeziumRun first(Log log, String name, boolean keyed, boolean withId) {
    return new DebeziumRun(log, name, withId ? name : null, keyed, new AtomicLong(1));
  }

  DebeziumRun restarted() {
    nanos.addAndGet(5_000_000_000L);
    return new DebeziumRun(log, name, id == null ? null : id + "+", keyed, nanos);
  }

  /** The change at a row of the statement at a position, which also gives its time. */
  SinkRecord change(String op, long position, int row, long n) {
    return change(op, position, row, n, position * 1000);
  }

  SinkRecord change(String op, long position, int row, long n, long atMs) {
    Map<String, Object> source = source(position, true);
    source.putAll(Map.of("ts_ms", atMs, "row", row, "snapshot", "false"));
    return record(op, source, n);
  }

  /** A row of the snapshot with which the run begins. */
  SinkRecord initial(long position, long n) {
    return read(source(position, false), "true", n);
  }

  /** Such a row that is marked as the snapshot's first. */
  SinkRecord opening(long position, long n) {
    return read(source(position, false), "first", n);
  }

  SinkRecord blocking(long position, long n) {
    return read(source(position, true), "true", n);
  }

  SinkRecord incremental(long position, long n) {
    return read(source(position, true), "incremental", n);
  }

  private SinkRecord read(Map<String, Object> source, String marker, long n) {
    source.putAll(Map.of("ts_ms", nanos.get() / 1_000_000, "snapshot", marker));
    return record("r", source, n);
  }

  private Map<String, Object> source(long position, boolean streaming) {
    Map<String, Object> source = new HashMap<>(Map.of("name", name, "db", "shop", "table", "t"));
    if (log == Log.POSTGRES) {
      String commit = streaming ? "\"" + (position - 1) + "\"" : "null";
      source.putAll(Map.of("connector", "postgresql", "lsn", position, "txId", position));
      source.put("sequence", "[%s,\"%d\"]".formatted(commit, position));
    } else if (log == Log.MONGODB) {
      source.putAll(Map.of("connector", "mongodb", "ord", streaming ? 1 : -1));
    } else {
      source.putAll(Map.of("connector", "mysql", "file", "binlog.000002", "pos", position));
      source.put("server_id", streaming ? 7 : 0);
      if (streaming && log != Log.BINLOG) {
        source.put("gtid", (log == Log.MYSQL_GTID ? "a8a3-47:" : "0-7-") + position);
      }
    }
    return source;
  }

  private SinkRecord record(String op, Map<String, Object> source, long n) {
    boolean mongo = log == Log.MONGODB;
    Object row = mongo ? "{\"_id\": " + n + "}" : Map.of("n", n);
    boolean deletes = op.equals("d");
    Map<String, Object> value =
        FakeDebezium.envelope(source, op, deletes && !mongo ? row : null, deletes ? null : row);
    value.put("ts_ms", nanos.addAndGet(1000) / 1_000_000);
    if (!mongo) {
      value.put("ts_ns", nanos.get());
    }
    return record(mongo ? Map.of("id", Long.toString(n)) : keyed ? row : null, value);
  }

  SinkRecord tombstone(long n) {
    return record(Map.of("n", n), null);
  }

  private SinkRecord record(Object key, Object value) {
    ConnectHeaders headers = new ConnectHeaders();
    if (id != null) {
      headers.addString("__debezium.context.runId", id);
    }
    return new SinkRecord(RecordSink.TOPIC, 0, null, key, null, value, 0, 0L, null, headers);
  }
}
