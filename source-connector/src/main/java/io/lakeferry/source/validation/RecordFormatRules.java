package io.lakeferry.source.validation;

import io.lakeferry.common.config.ConfigProblem;
import io.lakeferry.common.page.PageValues;
import io.lakeferry.source.column.ColumnSettings;
import io.lakeferry.source.settings.EnvelopeSettings;
import io.lakeferry.source.settings.PassSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Checks that the other settings suit {@code record.format}. */
public record RecordFormatRules(EnvelopeSettings format) {
  private static final Set<String> ONLY_FOR_ENVELOPES =
      Set.of(
          EnvelopeSettings.TOMBSTONES, EnvelopeSettings.TRUNCATES, EnvelopeSettings.ERROR_GRACE_MS);

  /** The settings that do not go with the chosen format. */
  public List<ConfigProblem> problems() {
    List<ConfigProblem> problems = new ArrayList<>();
    for (Map.Entry<String, String> setting : format.settings().withPrefix("").entrySet()) {
      String key = setting.getKey();
      String text = setting.getValue();
      String why = text.isBlank() ? null : conflict(key, text.strip().toLowerCase(Locale.ROOT));
      if (why != null) {
        String shown = key.startsWith("staging.") ? "..." : text;
        problems.add(new ConfigProblem(key, "%s=%s %s.".formatted(key, shown, why)));
      }
    }
    return problems;
  }

  private @Nullable String conflict(String key, String value) {
    if (!format.enabled()) {
      return ONLY_FOR_ENVELOPES.contains(key)
          ? "has no effect on pages. Remove it, or set record.format=debezium"
          : null;
    }
    if (key.equals(EnvelopeSettings.TRUNCATES) && value.equals("send") && format.compacts()) {
      return "cannot work on compacted topics, as a truncate has no key. Remove it";
    }
    boolean forPages =
        key.startsWith("staging.")
            || (key.equals("value.converter") && PageValues.takesBytes(format.settings()))
            || (key.equals(PassSettings.SYNC_MODE) && !value.equals("cdc"))
            || (key.equals(ColumnSettings.NORMALIZE_WORKERS) && !value.equals("1"))
            || (key.endsWith(ColumnSettings.NESTING) && !value.equals("0"));
    return forPages ? "works only with pages. Remove it, or set record.format=pages" : null;
  }
}
