package io.lakeferry.source.database;

import io.lakeferry.common.model.TableSchema;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * What the catalog says of a table. It is stored with the offsets, and compared with later readings
 * to find what the log omits.
 *
 * @param identity differs if the table was dropped and another took its name
 * @param segments for each piece of storage (the table itself, or each partition), a token that
 *     changes when it is rewritten or truncated
 * @param truncationLogged whether the log shows the truncation of any one segment
 * @param rowsMayEscapeChunks whether an update that keeps its key can move a row between chunks, as
 *     when the user chose to split on physical position or on a column outside the key
 */
public record TableShape(
    String identity,
    List<SourceColumn> columns,
    List<String> key,
    Map<String, String> segments,
    boolean truncationLogged,
    boolean rowsMayEscapeChunks) {

  public TableShape {
    columns = List.copyOf(columns);
    key = List.copyOf(key);
    segments = Collections.unmodifiableMap(new TreeMap<>(segments));
  }

  public TableSchema schema() {
    return new TableSchema(columns.stream().map(SourceColumn::column).toList(), key);
  }

  /** The same shape, in which the chosen columns are optional as well. */
  public TableShape withOptional(Predicate<String> chosen) {
    List<SourceColumn> loosened =
        columns.stream().map(c -> chosen.test(c.column().name()) ? c.asOptional() : c).toList();
    return new TableShape(identity, loosened, key, segments, truncationLogged, rowsMayEscapeChunks);
  }

  public Optional<SourceColumn> column(String name) {
    return columns.stream().filter(c -> c.column().name().equals(name)).findFirst();
  }
}
