package io.lakeferry.it.envelope;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.cli.cluster.Archives;
import io.lakeferry.cli.process.TempFolder;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.page.PageValues;
import io.lakeferry.it.Apicurio;
import io.lakeferry.it.Cluster;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.StockCluster;
import io.lakeferry.it.postgres.TypeCase;
import io.lakeferry.it.postgres.TypeCatalogue;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** Pages and envelopes through converters. Every other test sends its pages through JSON. */
class ConvertersIT {
  private static final String SETTING = "converter.setting.";
  private static final String PAGED = "CREATE TABLE t (id int PRIMARY KEY, body text)";
  private static final List<TypeCase> TYPES = TypeCatalogue.all();
  private static final int ROWS =
      TYPES.stream().mapToInt(type -> type.values().size()).max().orElseThrow();

  @Test
  void jsonCarriesEnvelopesOfEveryTypeButForSomeFloats() {
    try (Pipeline envelopes = Pipeline.create()) {
      startEnvelopes(envelopes, Wire.JSON);
      checkEnvelopes(envelopes, Wire.JSON, ConvertersIT::asJsonReadsIt);
    }
  }

  @Test
  void avroCarriesPagesAndEnvelopesOfEveryType() throws IOException {
    try (Apicurio registry = new Apicurio()) {
      check(
          StockCluster.shared(), Wire.of(Apicurio.CONVERTER, registry.settings(), Apicurio.jars()));
      assertThat(registry.schemas())
          .anyMatch(schema -> schema.contains("lakeferry_page"))
          .anyMatch(schema -> schema.contains("io.debezium.time.MicroTimestamp"));
    }
  }

  @Test
  void pagesGoOnAsBytesInATopicThatStillHasThemAsJson() {
    try (Pipeline pages = Pipeline.create()) {
      pages.execute(PAGED, "INSERT INTO t SELECT n, md5(n::text) FROM generate_series(1, 500) n");
      pages.startSource().awaitChunk("t");
      pages
          .sink("value.converter", PageValues.BYTES_CONVERTER)
          .startSink()
          .awaitLakeEqualsSource("t");

      pages.connect().stop(pages.sourceName());
      pages.source("value.converter", "ByteArrayConverter").startSource();
      pages.connect().resume(pages.sourceName());
      pages.execute("UPDATE t SET body = 'é' WHERE id < 9", "DELETE FROM t WHERE id > 490");

      pages.awaitLakeEqualsSource("t");
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "converter.folder", matches = ".+")
  void theConverterInAFolderCarriesPagesAndEnvelopesOfEveryType() throws IOException {
    Map<String, String> settings = new HashMap<>();
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith(SETTING))
        .forEach(name -> settings.put(name.substring(SETTING.length()), System.getProperty(name)));
    String converter = System.getProperty("converter.class");
    assertThat(converter).as("-Dconverter.class").isNotBlank();
    Path folder =
        Archives.projectFolder().resolve(System.getProperty("converter.folder")).toRealPath();
    try (TempFolder plugins = Archives.unzip();
        Stream<Path> files = Files.walk(folder)) {
      List<Path> jars = files.filter(file -> file.toString().endsWith(".jar")).toList();
      assertThat(jars).as("the jars in %s", folder).isNotEmpty();
      Path plugin = Files.createDirectory(plugins.resolve("converter"));
      for (int i = 0; i < jars.size(); i++) {
        Files.copy(jars.get(i), plugin.resolve(i + "-" + jars.get(i).getFileName()));
      }
      try (Cluster cluster =
          Cluster.builder()
              .worker(worker -> worker.property("plugin.path", plugins.path().toString()))
              .worker(worker -> worker.property("plugin.discovery", "hybrid_warn"))
              .start()) {
        check(cluster, Wire.of(converter, settings, jars));
      }
    }
  }

  private static void check(Cluster cluster, Wire wire) {
    try (Pipeline pages = Pipeline.builder().cluster(cluster).create();
        Pipeline envelopes = Pipeline.builder().cluster(cluster).create()) {
      pages.execute(PAGED, "INSERT INTO t SELECT n, md5(n::text) FROM generate_series(1, 500) n");
      wire.configure(pages::source);
      wire.configure(pages::sink);
      pages.start();
      startEnvelopes(envelopes, wire);
      pages.await("the load", () -> !pages.lake().snapshots("t").isEmpty());
      pages.execute("UPDATE t SET body = 'é' WHERE id < 9", "DELETE FROM t WHERE id > 490");
      checkEnvelopes(envelopes, wire, UnaryOperator.identity());
      pages.awaitLakeEqualsSource("t");
    }
  }

  /** The table and one column have names that Avro would refuse. */
  private static void startEnvelopes(Pipeline pipeline, Wire wire) {
    TypeCatalogue.SETUP.forEach(pipeline::execute);
    pipeline.execute(
        TYPES.stream()
            .map(type -> type.name() + " " + type.sqlType())
            .collect(
                Collectors.joining(
                    ", ", "CREATE TABLE \"2-all\" (\"the id\" int PRIMARY KEY, ", ")")),
        insert(0));
    wire.configure(pipeline::source);
    pipeline
        .source("record.format", "debezium")
        .source(
            "type.hints",
            TYPES.stream()
                .filter(type -> type.hint() != null)
                .map(type -> type.name() + ":" + type.hint())
                .collect(Collectors.joining(",")))
        .startSource();
  }

  private static String insert(int firstId) {
    return IntStream.range(firstId, firstId + ROWS)
        .mapToObj(
            id ->
                TYPES.stream()
                    .map(type -> valueOf(type, id).sql())
                    .collect(Collectors.joining(", ", "(" + id + ", ", ")")))
        .collect(Collectors.joining(", ", "INSERT INTO \"2-all\" VALUES ", ""));
  }

  private static TypeCase.Value valueOf(TypeCase type, int id) {
    return type.values().get(id % ROWS % type.values().size());
  }

  private static void checkEnvelopes(Pipeline pipeline, Wire wire, UnaryOperator<Object> loss) {
    String table = "public.2-all";
    pipeline.await("the loaded rows", () -> wire.events(pipeline, table).size() >= ROWS);
    pipeline.execute(
        insert(ROWS), "UPDATE \"2-all\" SET \"the id\" = " + 2 * ROWS + " WHERE \"the id\" = 0");
    pipeline.await("the changes", () -> wire.events(pipeline, table).size() >= 2 * ROWS + 3);
    List<Wire.Event> events = wire.events(pipeline, table);

    assertThat(events.stream().map(Wire.Event::op).collect(Collectors.joining(" ")))
        .isEqualTo("r ".repeat(ROWS) + "c ".repeat(ROWS) + "d tombstone c");
    assertThat(events.get(2 * ROWS).value().getStruct("before").get("the_id")).isEqualTo(0);
    SoftAssertions softly = new SoftAssertions();
    for (Wire.Event event : events.stream().filter(each -> each.op().matches("[rc]")).toList()) {
      int id = event.key().getInt32("the_id");
      Struct after = event.value().getStruct("after");
      for (TypeCase type : TYPES) {
        softly
            .assertThat(asCell(type.lakeType(), after.get(type.name())))
            .as("%s of row %d", type, id)
            .isEqualTo(each(valueOf(type, id).expected(), cell -> loss.apply(comparable(cell))));
      }
    }
    softly.assertAll();
  }

  private static Object asCell(LakeType type, Object value) {
    LakeType scalar = type.kind() == LakeType.Kind.LIST ? type.elementType() : type;
    return each(
        value,
        one ->
            one instanceof String text && scalar.kind() == LakeType.Kind.TIMESTAMPTZ
                ? micros(Instant.parse(text))
                : comparable(one));
  }

  private static Object micros(Instant instant) {
    return instant.getEpochSecond() * 1_000_000 + instant.getNano() / 1000;
  }

  private static Object comparable(Object cell) {
    return cell instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : cell;
  }

  private static Object each(Object cell, UnaryOperator<Object> change) {
    return cell instanceof List<?> list ? list.stream().map(change).toList() : change.apply(cell);
  }

  /** JsonConverter writes NaN, the infinities and -0.0, but reads them all as 0. */
  private static Object asJsonReadsIt(Object cell) {
    if (cell instanceof Float number && (!Float.isFinite(number) || number == 0)) {
      return 0f;
    }
    if (cell instanceof Double number && (!Double.isFinite(number) || number == 0)) {
      return 0d;
    }
    return cell;
  }
}
