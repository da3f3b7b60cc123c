package io.lakeferry.sink.record;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.kafka.connect.header.ConnectHeaders;

/**
 * A PostgreSQL table (id, body, n) whose body is TOASTed, and the schemaless records of its log.
 */
final class FakeDebezium {
  static final String UNCHANGED = "__debezium_unavailable_value";

  private final Map<Long, List<Object>> rows = new TreeMap<>();
  private final List<Runnable> log = new ArrayList<>();
  private final NavigableSet<Integer> starts = new TreeSet<>(Set.of(0));
  private final RecordSink sink;
  private final int partitions;
  private long lsn = 100;
  private int sent;

  FakeDebezium(RecordSink sink, int partitions) {
    this.sink = sink;
    this.partitions = partitions;
  }

  Collection<List<Object>> rows() {
    return rows.values();
  }

  private void begin() {
    lsn++;
    starts.add(log.size());
  }

  void insert(long id, String body) {
    begin();
    rows.put(id, List.of(body, id, lsn));
    emit("c", id, Map.of("id", id, "body", body, "n", lsn), new ConnectHeaders());
  }

  /** A null body stays as it is. */
  void update(long id, String body) {
    begin();
    rows.put(id, List.of(body == null ? rows.get(id).get(0) : body, id, lsn));
    emit(
        "u",
        id,
        Map.of("id", id, "body", body == null ? UNCHANGED : body, "n", lsn),
        new ConnectHeaders());
  }

  void delete(long id) {
    begin();
    rows.remove(id);
    emit("d", id, null, new ConnectHeaders());
  }

  void move(long from, long to) {
    begin();
    rows.put(to, List.of(rows.remove(from).get(0), to, lsn));
    emit("d", from, null, header("__debezium.newkey", to));
    emit("c", to, Map.of("id", to, "body", UNCHANGED, "n", lsn), header("__debezium.oldkey", from));
  }

  void changeAtRandom(Random random) {
    long id = random.nextInt(9);
    long other = random.nextInt(9);
    if (!rows.containsKey(id)) {
      insert(id, "body " + lsn);
    } else if (!rows.containsKey(other)) {
      move(id, other);
    } else if (random.nextInt(3) == 0) {
      delete(id);
    } else {
      update(id, random.nextInt(3) == 0 ? "body " + lsn : null);
    }
  }

  private static ConnectHeaders header(String name, long id) {
    ConnectHeaders headers = new ConnectHeaders();
    headers.add(name, Map.of("id", id), null);
    return headers;
  }

  private void emit(String op, long id, Map<String, Object> after, ConnectHeaders headers) {
    Map<String, Object> source =
        Map.of(
            "connector",
            "postgresql",
            "ts_ms",
            lsn / 4,
            "sequence",
            "[\"%d\",\"%d\"]".formatted(lsn / 4, lsn));
    Map<String, Object> value =
        envelope(source, op, op.equals("d") ? Map.of("id", id) : null, after);
    int partition = (int) (id % partitions);
    log.add(() -> sink.send(partition, Map.of("id", id), value, headers));
    if (op.equals("d")) {
      log.add(() -> sink.send(partition, Map.of("id", id), null, headers));
    }
  }

  static Map<String, Object> envelope(
      Map<String, Object> source, String op, Object before, Object after) {
    Map<String, Object> value = new HashMap<>(Map.of("op", op, "source", source));
    value.put("before", before);
    value.put("after", after);
    return value;
  }

  void send(int most) {
    for (int i = 0; i < most && sent < log.size(); i++) {
      log.get(sent++).run();
    }
  }

  void sendAll() {
    send(Integer.MAX_VALUE);
  }

  /** Loses the next record, as retention does. */
  void skip() {
    sent++;
  }

  /** Goes back to the start of an earlier change, as after a crash. */
  void crash(int back) {
    sent = starts.floor(Math.max(0, sent - back));
  }
}
