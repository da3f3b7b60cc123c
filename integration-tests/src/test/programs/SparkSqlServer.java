import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.collection.JavaConverters;
import scala.collection.Seq;

/**
 * Answers SQL with Spark, one line of JSON for each line of JSON. It runs from source on Spark's
 * class path, which shares nothing with the tests'.
 */
public final class SparkSqlServer {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<JsonNode, SparkSession> SESSIONS = new HashMap<>();

  public static void main(String[] arguments) throws Exception {
    PrintStream replies = System.out;
    System.setOut(System.err);
    SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.log.level", "WARN")
            .config("spark.ui.enabled", "false")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.sql.shuffle.partitions", "1")
            .config("spark.sql.codegen.wholeStage", "false")
            .config("spark.sql.caseSensitive", "true")
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.datetime.java8API.enabled", "true")
            .config(
                "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
            .getOrCreate();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      replies.write(JSON.writeValueAsBytes(answer(spark, JSON.readTree(line))));
      replies.println();
      replies.flush();
    }
    System.exit(0);
  }

  private static Map<String, Object> answer(SparkSession spark, JsonNode request) {
    try {
      SparkSession session =
          SESSIONS.computeIfAbsent(request.get("conf"), conf -> open(spark, conf));
      SparkSession.setActiveSession(session);
      List<Row> rows = List.of();
      for (JsonNode statement : request.get("statements")) {
        rows = session.sql(statement.asText()).collectAsList();
      }
      return Map.of("rows", rows.stream().map(SparkSqlServer::canonical).toList());
    } catch (Exception e) {
      return Map.of("error", e.toString());
    }
  }

  private static SparkSession open(SparkSession spark, JsonNode conf) {
    SparkSession session = spark.newSession();
    conf.fieldNames().forEachRemaining(key -> session.conf().set(key, conf.get(key).asText()));
    return session;
  }

  private static Object canonical(Object value) {
    if (value instanceof Row row) {
      return canonical(row.toSeq());
    }
    if (value instanceof Seq<?> values) {
      return JavaConverters.seqAsJavaList(values).stream().map(SparkSqlServer::canonical).toList();
    }
    if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    }
    if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    }
    return value == null ? null : value.toString();
  }
}
