package io.lakeferry.source.offset;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.std.FromStringDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.lakeferry.common.TableException;
import io.lakeferry.common.chunk.ChunkPlan;
import io.lakeferry.common.model.LogPosition;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.page.SyncMode;
import io.lakeferry.source.column.OffsetCipher;
import io.lakeferry.source.database.ResumePoint;
import io.lakeferry.source.database.ShapeChangedException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.connect.errors.ConnectException;
import org.jspecify.annotations.Nullable;

/** Turns a source's state into Connect's flat offsets, and reads it back. */
public final class StoredOffsets {
  /** The stream's offset lists every table, and has to fit into one Kafka record. */
  public static final int MAX_TABLES = 2000;

  /** For monitoring only: when the stream's offset was made, or a chunk ended. */
  public static final String AT = "at";

  /** For monitoring only: when a chunk's query began. */
  public static final String SINCE = "since";

  /** For monitoring only: how many milliseconds the stream was behind the database. */
  public static final String LAG = "lag";

  private static final long VERSION = 3;
  private static final int MAX_PLAN_CHARS = 200_000;
  private static final String TABLE_KEY = "table.";
  private static final ObjectMapper JSON = new ObjectMapper().registerModule(positionsAsText());
  private static final Map<String, Object> STREAM = Map.of("stream", "log");

  private final OffsetStore store;
  private Map<TableOffset, String> encodedTables = Map.of();

  public StoredOffsets(OffsetStore store) {
    this.store = store;
  }

  /** Writes a log position into JSON as decimal text, and reads it from that or from a number. */
  private static SimpleModule positionsAsText() {
    return new SimpleModule()
        .addSerializer(LogPosition.class, ToStringSerializer.instance)
        .addDeserializer(
            LogPosition.class,
            new FromStringDeserializer<>(LogPosition.class) {
              @Override
              protected LogPosition _deserialize(String digits, DeserializationContext context) {
                return LogPosition.parse(digits);
              }
            });
  }

  /** With their cursors, tables take twice the room. */
  public static int maxTables(SyncMode mode) {
    return mode == SyncMode.CDC ? MAX_TABLES : MAX_TABLES / 2;
  }

  /** Fails the task if the stream's offset cannot list so many tables. */
  public static void checkRoomFor(int tables, SyncMode mode) {
    if (tables > maxTables(mode)) {
      throw new ConnectException(
          "The include list selects %d tables, and one connector mirrors at most %d. Spread them over several connectors."
              .formatted(tables, maxTables(mode)));
    }
  }

  /** The offset for the stream's partition; null before there is any. */
  public SourceOffset ofStream(@Nullable StreamOffset stream) {
    if (stream == null) {
      return new SourceOffset(STREAM, null);
    }
    Map<String, Object> value = new LinkedHashMap<>();
    value.put("version", VERSION);
    value.put("run", stream.run());
    value.put("database", stream.database());
    value.put("epoch", stream.epoch());
    value.put("position", stream.position().toString());
    value.put("token", stream.point().token());
    // Most tables have not moved since the last flush.
    Map<TableOffset, String> encoded = new HashMap<>();
    for (TableOffset table : stream.tables()) {
      String json = Objects.requireNonNullElseGet(encodedTables.get(table), () -> toJson(table));
      value.put(TABLE_KEY + encoded.size(), json);
      encoded.put(table, json);
    }
    encodedTables = encoded;
    return new SourceOffset(STREAM, value);
  }

  public Optional<StreamOffset> stream() {
    Map<String, Object> value = store.read(List.of(STREAM)).get(STREAM);
    return value == null ? Optional.empty() : Optional.of(toStream(checked(value)));
  }

  private static StreamOffset toStream(Map<String, Object> value) {
    List<TableOffset> tables = new ArrayList<>();
    while (value.containsKey(TABLE_KEY + tables.size())) {
      tables.add(fromJson(text(value, TABLE_KEY + tables.size()), TableOffset.class));
    }
    ResumePoint point = new ResumePoint(position(value), text(value, "token"));
    return new StreamOffset(
        number(value, "run"), text(value, "database"), number(value, "epoch"), point, tables);
  }

  /** Up to version 2 a position was a JSON number, and now it is the same digits as text. */
  private static LogPosition position(Map<String, Object> value) {
    try {
      return LogPosition.parse(String.valueOf(value.get("position")));
    } catch (NumberFormatException e) {
      throw unreadable("no position", e);
    }
  }

  public static SourceOffset ofBaseline(TableId table, TableBaseline baseline) {
    return new SourceOffset(
        baselinePartition(table, baseline.id()),
        Map.of("version", VERSION, "baseline", toJson(baseline)));
  }

  /** Deletes a baseline that no stored offset names any more. */
  public static SourceOffset ofDeletedBaseline(TableId table, long id) {
    return new SourceOffset(baselinePartition(table, id), null);
  }

  /** The baselines that these offsets name, where they are still stored. */
  public Map<TableId, TableBaseline> baselines(Collection<TableOffset> tables) {
    Map<TableId, TableBaseline> found = new HashMap<>();
    BiConsumer<TableOffset, Map<String, Object>> take =
        (table, value) -> {
          TableBaseline baseline = fromJson(text(value, "baseline"), TableBaseline.class);
          if (baseline.id() == table.baseline()) {
            found.put(table.id(), baseline);
          }
        };
    readEach(tables, table -> baselinePartition(table.id(), table.baseline()), take);
    // In offsets of an earlier release, the baselines of a table take turns in two partitions.
    readEach(
        tables.stream().filter(table -> !found.containsKey(table.id())).toList(),
        table -> partition(table.id(), "baseline", table.baseline() & 1),
        take);
    return found;
  }

  /** Keeps other tables off the topic of one that is no longer mirrored. */
  public static SourceOffset ofRetiredTopic(String collisionKey, TableId table) {
    return new SourceOffset(
        Map.of("topic", collisionKey),
        Map.of("version", VERSION, "schema", table.schema(), "table", table.table()));
  }

  /** The retired tables whose topics have these collision keys. */
  public Map<String, TableId> retiredTopics(Collection<String> collisionKeys) {
    Map<String, TableId> found = new HashMap<>();
    readEach(
        collisionKeys,
        key -> Map.of("topic", key),
        (key, value) -> found.put(key, new TableId(text(value, "schema"), text(value, "table"))));
    return found;
  }

  /** The plan with as many of its boundaries as an offset can hold. */
  public static ChunkPlan storable(ChunkPlan plan) {
    ChunkPlan smaller = plan;
    while (smaller.size() > 1 && toJson(smaller).length() > MAX_PLAN_CHARS) {
      smaller = smaller.halved();
    }
    return smaller;
  }

  /** Takes a cipher if the plan's boundaries are values of a masked or excluded column. */
  public static SourceOffset ofPlan(
      TableId table, long load, ChunkPlan plan, Optional<OffsetCipher> cipher) {
    String key = cipher.isPresent() ? "sealed" : "plan";
    String text = cipher.isPresent() ? cipher.get().seal(toJson(plan)) : toJson(plan);
    return new SourceOffset(
        partition(table, "plan", 0),
        Map.of("version", VERSION, "load", load, "chunks", (long) plan.size(), key, text));
  }

  /** The plans of these tables' current loads, where they are stored and the cipher opens them. */
  public Map<TableId, ChunkPlan> plans(
      Collection<TableOffset> tables, Optional<OffsetCipher> cipher) {
    Map<TableId, ChunkPlan> found = new HashMap<>();
    readEach(
        tables,
        table -> partition(table.id(), "plan", 0),
        (table, value) -> {
          if (number(value, "load") == table.load()) {
            Optional<String> json =
                value.containsKey("sealed")
                    ? cipher.flatMap(opener -> opener.open(text(value, "sealed")))
                    : Optional.of(text(value, "plan"));
            json.ifPresent(plan -> found.put(table.id(), fromJson(plan, ChunkPlan.class)));
          }
        });
    return found;
  }

  /** For a chunk's pages before its last. They share its partition, so none can be overtaken. */
  public static SourceOffset ofUnfinishedChunk(TableId table, int chunk) {
    return new SourceOffset(partition(table, "chunk", chunk), null);
  }

  public static SourceOffset ofChunk(TableId table, long load, int chunk, long rows) {
    return new SourceOffset(
        partition(table, "chunk", chunk), Map.of("version", VERSION, "load", load, "rows", rows));
  }

  /** Those of the chunks that are stored as done. */
  public List<ChunkId> done(Collection<ChunkId> chunks) {
    List<ChunkId> done = new ArrayList<>();
    readEnded(chunks, (id, failure) -> done.add(id));
    return done;
  }

  /** For a chunk of envelopes that a {@link TableException} or a change of shape has ended. */
  public static SourceOffset ofFailedChunk(ChunkId id, RuntimeException cause) {
    String kind = cause instanceof TableException ? "refused" : "changed";
    return new SourceOffset(
        partition(id.table(), "chunk", id.chunk()),
        Map.of("version", VERSION, "load", id.load(), kind, String.valueOf(cause.getMessage())));
  }

  private static Optional<RuntimeException> failure(Map<String, Object> chunk) {
    if (chunk.get("refused") instanceof String reason) {
      return Optional.of(new TableException(reason));
    }
    return chunk.get("changed") instanceof String reason
        ? Optional.of(new ShapeChangedException(reason))
        : Optional.empty();
  }

  /** Gives each of the chunks that is stored as ended, with the fault that ended it, if any. */
  public void readEnded(
      Collection<ChunkId> chunks, BiConsumer<ChunkId, Optional<RuntimeException>> ended) {
    readEach(
        chunks,
        id -> partition(id.table(), "chunk", id.chunk()),
        (id, value) -> {
          if (number(value, "load") == id.load()) {
            ended.accept(id, failure(value));
          }
        });
  }

  /** The id is text, since tools that copy offsets as JSON may round so large a number. */
  private static Map<String, Object> baselinePartition(TableId table, long id) {
    return partitionNamed(table, "baseline", Long.toString(id));
  }

  private static Map<String, Object> partition(TableId table, String kind, long index) {
    return partitionNamed(table, kind, index);
  }

  private static Map<String, Object> partitionNamed(TableId table, String kind, Object index) {
    // Connect stores a partition under its serialized form, and its offsets API looks one up after
    // reading it into a HashMap. In any other order that API could neither show nor delete it.
    Map<String, Object> partition = new HashMap<>();
    partition.put("schema", table.schema());
    partition.put("table", table.table());
    partition.put(kind, index);
    return Collections.unmodifiableMap(partition);
  }

  private <T> void readEach(
      Collection<T> items,
      Function<T, Map<String, Object>> partitionOf,
      BiConsumer<T, Map<String, Object>> found) {
    if (items.isEmpty()) {
      return;
    }
    var stored = store.read(items.stream().map(partitionOf).toList());
    for (T item : items) {
      Map<String, Object> value = stored.get(partitionOf.apply(item));
      if (value != null) {
        found.accept(item, checked(value));
      }
    }
  }

  private static Map<String, Object> checked(Map<String, Object> value) {
    long version = number(value, "version");
    if (version < 1 || version > VERSION) {
      throw new ConnectException(
          "The stored offsets have format version %d, and this source reads up to %d. Upgrade the source plugin."
              .formatted(version, VERSION));
    }
    return value;
  }

  private static long number(Map<String, Object> value, String key) {
    if (value.get(key) instanceof Number number) {
      return number.longValue();
    }
    throw unreadable("no number " + key, null);
  }

  private static String text(Map<String, Object> value, String key) {
    if (value.get(key) instanceof String text) {
      return text;
    }
    throw unreadable("no text " + key, null);
  }

  /** An offset is flat, so it holds a nested value as JSON text. */
  public static String toJson(Object value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  static <T> T fromJson(String json, Class<T> type) {
    try {
      return JSON.readValue(json, type);
    } catch (JsonProcessingException e) {
      throw unreadable("a damaged " + type.getSimpleName(), e);
    }
  }

  private static ConnectException unreadable(String fault, @Nullable Throwable cause) {
    return new ConnectException(
        "The stored offsets have "
            + fault
            + ". Stop the connector and reset its offsets, which reloads every table.",
        cause);
  }

  /** Reads the source offsets that Connect has stored. */
  @FunctionalInterface
  public interface OffsetStore {
    /** The offsets of these partitions. One that has none is missing, or maps to null. */
    Map<Map<String, Object>, ? extends @Nullable Map<String, Object>> read(
        Collection<Map<String, Object>> partitions);
  }
}
