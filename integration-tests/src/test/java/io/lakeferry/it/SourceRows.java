package io.lakeferry.it;

import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** A source table's rows, in the form in which {@link Spark} should give them back. */
public record SourceRows(List<String> columns, List<List<Object>> rows) {
  interface Cells {
    Object value(ResultSet row, int column, String type, int precision) throws SQLException;
  }

  static SourceRows of(ResultSet result, Cells cells) throws SQLException {
    ResultSetMetaData meta = result.getMetaData();
    List<String> columns = new ArrayList<>();
    for (int i = 1; i <= meta.getColumnCount(); i++) {
      columns.add(meta.getColumnName(i));
    }
    List<List<Object>> rows = new ArrayList<>();
    while (result.next()) {
      List<Object> row = new ArrayList<>();
      for (int i = 1; i <= columns.size(); i++) {
        row.add(cells.value(result, i, meta.getColumnTypeName(i), meta.getPrecision(i)));
      }
      rows.add(row);
    }
    return new SourceRows(columns, rows);
  }
}
