package io.lakeferry.common.config;

import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Explains a key that a connector does not define. */
final class UnknownKeys {
  private static final Logger LOG = LoggerFactory.getLogger(UnknownKeys.class);

  private static final Pattern SOURCE_KEYS =
      Pattern.compile(
          "(tables\\..+\\.)?((database|mongodb|collection|chunk|debezium|slot|publication|extract|reload)\\..+"
              + "|topic\\.prefix|table\\.(in|ex)clude\\.list|page\\.size|full\\.refresh"
              + "|max\\.table\\.nesting"
              + "|type\\.hints|primary\\.key|(poll|heartbeat|catalog\\.poll)\\.interval\\.ms)");
  private static final Pattern SINK_KEYS =
      Pattern.compile(
          "(tables\\..+\\.)?((iceberg|hudi|loader|load|work|compaction|retention)\\..+|commit\\.interval\\.ms"
              + "|batch\\.max\\.bytes|table\\.(name|type|takeover|error\\..+))");

  private UnknownKeys() {}

  static Optional<Problem> check(SettingsSpec spec, String key, Map<String, String> config) {
    if (ConnectKeys.contains(key) || spec.passThrough().stream().anyMatch(key::startsWith)) {
      return Optional.empty();
    }
    if (key.startsWith("column.")) {
      return Optional.of(
          new Problem(
              key,
              key
                  + " is Debezium's and has no effect here, so the columns that it hides would"
                  + " reach the lake. Remove it."));
    }
    String message = "Unknown setting " + key + ". " + hint(spec, key);
    String mode = Objects.toString(config.get(SettingsSpec.UNKNOWN_KEYS), "");
    if (Choice.normalize(mode).equals("warn")) {
      LOG.warn("{}", message);
      return Optional.empty();
    }
    return Optional.of(new Problem(key, message));
  }

  private static String hint(SettingsSpec spec, String key) {
    boolean source = spec.side() == SettingsSpec.Side.SOURCE;
    if ((source ? SINK_KEYS : SOURCE_KEYS).matcher(key).matches()) {
      return "It belongs on the " + (source ? "sink" : "source") + " connector.";
    }
    if (key.startsWith(SettingsSpec.TABLE_PREFIX)) {
      return "For one table, write tables.<schema>.<table>.<setting> with one of "
          + String.join(", ", new TreeSet<>(spec.perTable()))
          + ".";
    }
    return Stream.concat(spec.definition().names().stream(), ConnectKeys.NAMES.stream())
        .sorted()
        .min(Comparator.comparingInt(known -> editDistance(key.toLowerCase(Locale.ROOT), known)))
        .map(nearest -> "The nearest known one is " + nearest + ".")
        .orElseThrow();
  }

  private static int editDistance(String from, String to) {
    int[] costs = IntStream.rangeClosed(0, to.length()).toArray();
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = costs[0];
      costs[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = costs[j];
        costs[j] = Math.min(replace, Math.min(costs[j], costs[j - 1]) + 1);
      }
    }
    return costs[to.length()];
  }
}
