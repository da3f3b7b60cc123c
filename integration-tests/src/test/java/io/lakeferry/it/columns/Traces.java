package io.lakeferry.it.columns;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.common.page.Message;
import io.lakeferry.common.page.Page;
import io.lakeferry.common.page.PageCodec;
import io.lakeferry.common.page.Payload;
import io.lakeferry.common.page.PayloadJoiner;
import io.lakeferry.common.row.BatchCells;
import io.lakeferry.common.row.CellWriter;
import io.lakeferry.common.staging.StagedObject;
import io.lakeferry.it.Pipeline;
import io.lakeferry.it.Topic;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Everything that a pipeline has left in topics, files and logs, to be searched for a marker. */
final class Traces implements AutoCloseable {
  /** Every value that has to stay in the source contains this. */
  static final String SECRET = "PLANTED";

  /** Values with this are mirrored as they are, which shows that the search finds what is there. */
  static final String PUBLIC = "VISIBLE";

  private static final List<String> LOGGERS = List.of("io.lakeferry", "io.debezium", "org.mongodb");

  private final Pipeline pipeline;
  private final Path work;
  private final Path bucket;
  private final Map<String, String> levels = new HashMap<>();

  /** Has the pipeline leave as much as it can, in a form that can be searched. */
  Traces(Pipeline pipeline, Path folder) {
    this.pipeline = pipeline;
    this.work = folder.resolve("work");
    this.bucket = folder.resolve("bucket");
    pipeline
        .sink("work.dir", work)
        .sink("iceberg.tables.auto-create-props.write.parquet.compression-codec", "uncompressed");
    String usual =
        pipeline
            .connect()
            .request("GET", "/admin/loggers/root", null)
            .orThrow()
            .path("level")
            .asText();
    for (String logger : LOGGERS) {
      levels.put(
          logger,
          pipeline
              .connect()
              .request("GET", "/admin/loggers/" + logger, null)
              .body()
              .path("level")
              .asText(usual));
      setLevel(logger, "TRACE");
    }
  }

  /** Sends the loads through a folder. */
  void stage() throws IOException {
    String location = "file://" + Files.createDirectories(bucket);
    pipeline.source("staging.bucket", location).sink("staging.bucket", location);
  }

  private void setLevel(String logger, String level) {
    pipeline.connect().request("PUT", "/admin/loggers/" + logger, Map.of("level", level)).orThrow();
  }

  void assertNoSecret() {
    Map<String, String> traces = new TreeMap<>();
    readTopics(traces);
    readFiles("lake ", pipeline.warehouse(), traces);
    readFiles("work ", work, traces);
    readFiles("bucket ", bucket, traces);
    pipeline.cluster().workers().forEach(worker -> readFiles("log ", worker.logFile(), traces));
    assertThat(traces.keySet()).anyMatch(place -> place.matches("topic .*offset.*"));
    assertThat(holding(PUBLIC, traces))
        .anyMatch(place -> place.startsWith("page "))
        .anyMatch(place -> place.startsWith("lake "));
    if (Files.exists(bucket)) {
      assertThat(holding(PUBLIC, traces)).anyMatch(place -> place.startsWith("staged "));
    }
    assertThat(holding(SECRET, traces)).isEmpty();
  }

  private static List<String> holding(String marker, Map<String, String> traces) {
    List<String> forms = new ArrayList<>();
    String hex = HexFormat.of().formatHex(marker.getBytes(ISO_8859_1));
    forms.addAll(List.of(marker, hex, hex.toUpperCase(Locale.ROOT)));
    for (int shift = 0; shift < 3; shift++) {
      String base64 =
          Base64.getEncoder()
              .withoutPadding()
              .encodeToString((" ".repeat(shift) + marker).getBytes(ISO_8859_1));
      // The ends depend on the neighbouring bytes.
      forms.add(base64.substring(shift == 0 ? 0 : shift + 1, base64.length() - 1));
    }
    return traces.keySet().stream()
        .filter(place -> forms.stream().anyMatch(traces.get(place)::contains))
        .toList();
  }

  private void readTopics(Map<String, String> traces) {
    Map<List<Long>, PayloadJoiner> joiners = new HashMap<>();
    Set<String> names;
    try (Admin admin = pipeline.cluster().broker().admin()) {
      names = admin.listTopics().names().toCompletionStage().toCompletableFuture().join();
    }
    for (String name : names) {
      if (name.matches(pipeline.prefix() + "[.-].*|.*-(offset|status|config)")) {
        for (ConsumerRecord<byte[], byte[]> record :
            new Topic(pipeline.cluster().broker(), name).records()) {
          StringBuilder text = new StringBuilder(text(record.key()) + text(record.value()));
          for (Header header : record.headers()) {
            text.append(header.key()).append(text(header.value()));
          }
          traces.put("topic " + name + "@" + record.offset(), text.toString());
          if (name.contains(".pages.")) {
            readPage(
                name + "@" + record.offset(), Topic.pageBytes(record.value()), joiners, traces);
          }
        }
      }
    }
  }

  private void readPage(
      String place,
      byte[] page,
      Map<List<Long>, PayloadJoiner> joiners,
      Map<String, String> traces) {
    Page decoded = PageCodec.decode(page);
    Message message = decoded.message();
    long unit = message instanceof Message.WithRows part ? part.part().unit() : 0;
    PayloadJoiner joiner =
        joiners.computeIfAbsent(List.of(decoded.run(), unit), any -> new PayloadJoiner());
    traces.put(
        "page " + place,
        text(page)
            + (message instanceof Message.WithRows rows ? cells(joiner, rows.payload()) : ""));
    if (message instanceof Message.ChunkRows rows && rows.staged() != null) {
      try {
        StagedObject.read(
            rows.staged(),
            Files.readAllBytes(bucket.resolve(rows.staged().object().path())),
            rows.payload().schema(),
            payload -> traces.merge("staged " + place, cells(joiner, payload), String::concat));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static void readFiles(String kind, Path root, Map<String, String> traces) {
    File[] children = root.toFile().listFiles();
    if (children != null) {
      Arrays.stream(children).forEach(child -> readFiles(kind, child.toPath(), traces));
      return;
    }
    try {
      traces.put(kind + root, text(Files.readAllBytes(root)));
    } catch (NoSuchFileException removedMeanwhile) {
      traces.put(kind + root, "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String text(byte[] bytes) {
    return bytes == null ? "" : new String(bytes, ISO_8859_1);
  }

  @Override
  public void close() {
    levels.forEach(this::setLevel);
  }

  /** The payload's values without compression. Those of a row group show with its last piece. */
  private static String cells(PayloadJoiner joiner, Payload payload) {
    if (payload.layout() == Payload.Layout.CELLS) {
      return text(payload.expand());
    }
    CellWriter cells = new CellWriter();
    joiner.addRows(
        payload, elements -> {}, rows -> BatchCells.writeRows(rows, 0, rows.size(), cells));
    return text(cells.toByteArray());
  }
}
