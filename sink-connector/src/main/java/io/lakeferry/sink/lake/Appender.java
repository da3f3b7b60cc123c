package io.lakeferry.sink.lake;

import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.common.row.RowBlock;
import java.util.List;

/** Writes loaded rows to files of the target size. One thread uses it at a time. */
public interface Appender extends AutoCloseable {
  /**
   * Adds rows in the schema that the edit began with, or in one that it has evolved to. The schema
   * of an appender's rows may only gain optional columns at its end.
   */
  void append(RowBlock rows);

  /** Finishes the open file and gives the files to the edit. */
  @Override
  void close();

  /**
   * Whether a block has more columns than the one before it.
   *
   * @throws MalformedDataException if it differs in any other way
   */
  static boolean grows(TableSchema before, TableSchema next) {
    if (before.equals(next)) {
      return false;
    }
    List<Column> columns = next.columns();
    int known = before.columns().size();
    if (columns.size() <= known || !columns.subList(0, known).equals(before.columns())) {
      throw new MalformedDataException("the rows of one load differ in their schema");
    }
    return true;
  }
}
