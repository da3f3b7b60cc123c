package io.lakeferry.sink.document;

import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.CellReader;
import io.lakeferry.common.row.CellWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives a source's rows the columns that one version of a lake table has for their documents. A
 * field without a column is left over. Not thread-safe.
 */
public final class StoredSpread {
  private final Spreader spreader;
  private final boolean hasDocuments;
  private final CellWriter spread = new CellWriter();

  /** The note is the version's; see {@link io.lakeferry.sink.lake.TableEdit#setNote}. */
  public StoredSpread(TableId table, TableSchema source, Optional<String> note) {
    Map<String, List<SpreadColumn>> stored = SpreadNote.documentsOf(table, note);
    hasDocuments = SpreadColumns.hasDocuments(source);
    spreader = new Spreader(source, new SpreadColumns(table, List.of(), stored));
    boolean unused = spreader.catchUp();
  }

  /** That of the rows which {@link #read} gives. */
  public TableSchema schema() {
    return spreader.schema();
  }

  /** Decodes one of the source's rows. */
  public @Nullable Object[] read(CellReader row) {
    if (!hasDocuments) {
      return row.readRow(schema());
    }
    spread.clear();
    spreader.spread(row, spread);
    return new CellReader(spread.buffer(), 0, spread.size()).readRow(schema());
  }
}
