package io.lakeferry.it.mirror;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.model.LakeType;
import io.lakeferry.it.HudiTables;
import io.lakeferry.it.IcebergTables;
import io.lakeferry.it.LakeKind;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Spark;
import io.lakeferry.it.Tables;
import io.lakeferry.it.postgres.TypeCase;
import io.lakeferry.it.postgres.TypeCatalogue;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Server, worker and reader are each in another time zone. */
class EveryTypeIT {
  private static final int STREAMED = 1000;
  private static final List<String> FORMATS = List.of("parquet", "orc", "avro");

  @Test
  void everyTypeHasTheSameValueInTheLakeByLoadAndByStream() {
    Map<Boolean, List<TypeCase>> byTime =
        TypeCatalogue.all().stream()
            .collect(
                Collectors.partitioningBy(
                    type -> type.lakeType().toString().matches("(list<)?time>?")));
    Map<String, List<TypeCase>> tables = new TreeMap<>();
    for (String format : FORMATS) {
      tables.put("plain_" + format, heldBy(format, byTime.get(false)));
      tables.put("clocks_" + format, byTime.get(true));
    }
    try (Pipeline pipeline = Pipeline.create()) {
      TypeCatalogue.SETUP.forEach(pipeline::execute);
      tables.forEach(
          (table, types) -> pipeline.execute(create(table, types), insert(table, types, 0)));
      tables
          .keySet()
          .forEach(
              table ->
                  pipeline.sink(
                      "tables.public." + table + ".loader.file.format", table.split("_")[1]));
      pipeline.source("type.hints", hints()).sink("compaction.mode", "off");
      pipeline
          .start()
          .await(
              "the loads",
              () ->
                  tables.keySet().stream()
                      .allMatch(table -> pipeline.lake().snapshots(table).size() == 1));
      tables.forEach((table, types) -> pipeline.execute(insert(table, types, STREAMED)));
      pipeline.await(
          "the changes",
          () ->
              tables.keySet().stream()
                  .allMatch(table -> pipeline.lake().snapshots(table).size() == 2));

      FORMATS.forEach(format -> checkIceberg(pipeline.lake(), format, tables));

      // A restarted sink finds the rows' positions in the files.
      pipeline.sink("commit.interval.ms", 400).startSink();
      for (String format : FORMATS) {
        pipeline.execute("DELETE FROM plain_" + format + " WHERE id % 2 = 1");
      }
      for (String format : FORMATS) {
        String table = "plain_" + format;
        pipeline.await("the deletes", () -> pipeline.lake().snapshots(table).size() == 3);
        assertThat(pipeline.lake().query("SELECT id FROM public." + table))
            .map(row -> Integer.parseInt((String) row.get(0)) % 2)
            .hasSize(2 * ((rowCount(tables.get(table)) + 1) / 2))
            .containsOnly(0);
      }
    }
  }

  /** ORC has no room for the last microsecond of 1969, which the sink's own tests see refused. */
  private static List<TypeCase> heldBy(String format, List<TypeCase> types) {
    if (!format.equals("orc")) {
      return types;
    }
    return types.stream()
        .map(
            type ->
                new TypeCase(
                    type.name(),
                    type.sqlType(),
                    type.lakeType(),
                    type.hint(),
                    type.values().stream()
                        .filter(value -> !value.sql().contains("1969-12-31"))
                        .toList()))
        .toList();
  }

  private static void checkIceberg(
      IcebergTables lake, String format, Map<String, List<TypeCase>> tables) {
    String plain = "plain_" + format;
    check(tables.get(plain), false, lake.query("SELECT * FROM public." + plain));
    assertThat(
            lake.query("SELECT DISTINCT lower(file_format) FROM public." + plain + ".data_files"))
        .containsExactly(List.of(format));

    // Spark 3.5 cannot read Iceberg's time type.
    List<List<Object>> clocks = new ArrayList<>();
    lake.scan(
        "clocks_" + format,
        scan -> scan,
        (Record row) ->
            clocks.add(IntStream.range(0, row.size()).mapToObj(i -> asText(row.get(i))).toList()));
    check(tables.get("clocks_" + format), false, clocks);
  }

  @ParameterizedTest
  @EnumSource(names = {"HUDI_MERGE_ON_READ", "HUDI_COPY_ON_WRITE"})
  void sparkReadsEveryTypeFromHudisBaseFilesLogsAndCompactedFiles(LakeKind kind) {
    List<TypeCase> types = TypeCatalogue.all();
    try (Pipeline pipeline = Pipeline.builder().lake(kind).create()) {
      HudiTables lake = pipeline.hudi();
      TypeCatalogue.SETUP.forEach(pipeline::execute);
      pipeline.execute(
          create("t", types), "ALTER TABLE t ADD round int DEFAULT 0", insert("t", types, 0));
      pipeline
          .source("type.hints", hints())
          .sink("compaction.mode", "inline")
          .sink("compaction.delta.commits", 1000)
          .start();
      pipeline.await("the load", () -> lake.versions("t").size() == 1);
      pipeline.execute(insert("t", types, STREAMED));
      pipeline.await("the inserts", () -> lake.versions("t").size() == 2);
      check(types, true, hudiRows(lake, 0, Map.of()));

      // The rows that stay are carried over by a rewrite, or merged with the logs.
      pipeline.execute("UPDATE t SET round = 1 WHERE id >= " + STREAMED + " OR id = 0");
      pipeline.await("the updates", () -> lake.versions("t").size() == 3);
      assertThat(lake.table("t").logFiles() > 0).isEqualTo(kind.mergesOnRead());
      check(types, true, hudiRows(lake, 1, Map.of()));

      if (kind.mergesOnRead()) {
        pipeline.sink("compaction.delta.commits", 1).startSink();
        pipeline.await(
            "a compaction",
            () -> {
              pipeline.execute("UPDATE t SET round = 1 WHERE id = 0");
              return lake.versions("t").stream().anyMatch(Tables.Version::compaction);
            });
      }
      check(types, true, hudiRows(lake, 1, HudiTables.READ_OPTIMIZED));
    }
  }

  /** The rows without Hudi's own columns, less those that lack their latest update. */
  private static List<List<Object>> hudiRows(
      HudiTables lake, int round, Map<String, String> options) {
    String sql =
        "SELECT %s FROM public.t WHERE round = CASE WHEN id >= %d OR id = 0 THEN %d ELSE 0 END";
    String columns =
        lake.table("t").columns().stream().map(Spark::quote).collect(Collectors.joining(", "));
    return lake.query(sql.formatted(columns, STREAMED, round), options);
  }

  private static String hints() {
    return TypeCatalogue.all().stream()
        .filter(type -> type.hint() != null)
        .map(type -> type.name() + ":" + type.hint())
        .collect(Collectors.joining(","));
  }

  private static void check(List<TypeCase> types, boolean timeAsMicros, List<List<Object>> rows) {
    assertThat(rows).hasSize(2 * rowCount(types));
    for (List<Object> row : rows) {
      int id = Integer.parseInt((String) row.get(0));
      for (int i = 0; i < types.size(); i++) {
        TypeCase.Value value = value(types.get(i), id % STREAMED);
        assertThat(row.get(i + 1))
            .as("%s in row %d", value.sql(), id)
            .isEqualTo(expected(types.get(i).lakeType(), value.expected(), timeAsMicros));
      }
    }
  }

  private static String create(String table, List<TypeCase> types) {
    return types.stream()
        .map(type -> type.name() + " " + type.sqlType())
        .collect(Collectors.joining(", ", "CREATE TABLE " + table + " (id int PRIMARY KEY, ", ")"));
  }

  private static String insert(String table, List<TypeCase> types, int firstId) {
    return IntStream.range(0, rowCount(types))
        .mapToObj(
            row ->
                types.stream()
                    .map(type -> value(type, row).sql())
                    .collect(Collectors.joining(", ", "(" + (firstId + row) + ", ", ")")))
        .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
  }

  private static int rowCount(List<TypeCase> types) {
    return types.stream().mapToInt(type -> type.values().size()).max().orElseThrow();
  }

  private static TypeCase.Value value(TypeCase type, int row) {
    return type.values().get(row < type.values().size() ? row : 0);
  }

  private static Object expected(LakeType type, Object value, boolean timeAsMicros) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case LIST ->
          ((List<?>) value)
              .stream().map(item -> expected(type.element(), item, timeAsMicros)).toList();
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      case BINARY, FIELDS -> HexFormat.of().formatHex((byte[]) value);
      case DATE -> LocalDate.ofEpochDay((int) value).toString();
      case TIME ->
          timeAsMicros ? value.toString() : LocalTime.ofNanoOfDay((long) value * 1000).toString();
      case TIMESTAMP -> LocalDateTime.ofInstant(instant(value), ZoneOffset.UTC).toString();
      case TIMESTAMPTZ -> instant(value).toString();
      default -> value.toString();
    };
  }

  private static Instant instant(Object micros) {
    return Instant.EPOCH.plus((long) micros, ChronoUnit.MICROS);
  }

  private static Object asText(Object value) {
    return value instanceof List<?> list
        ? list.stream().map(EveryTypeIT::asText).toList()
        : Objects.toString(value, null);
  }
}
