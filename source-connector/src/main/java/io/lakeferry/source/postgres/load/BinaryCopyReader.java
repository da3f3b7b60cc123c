package io.lakeferry.source.postgres.load;

import static java.util.stream.Collectors.joining;

import io.lakeferry.common.batch.RowWriter;
import io.lakeferry.source.database.ValueNotes;
import io.lakeferry.source.postgres.catalog.PostgresColumn;
import io.lakeferry.source.postgres.types.PgType;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * This reader runs a binary COPY, and appends its values to a batch with no object for each. It
 * takes a column of many rows at a time, so that each loop sees one type.
 */
final class BinaryCopyReader {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  /** The signature and the flags, which the length of the header's extension follows. */
  private static final int HEADER_BYTES = 15;

  private static final int MAX_ROWS = 512;

  /**
   * What the connection's filter leaves in front of each row but the first when it joins messages.
   */
  private static final int MESSAGE_HEADER_BYTES = 5;

  record CopiedColumn(PostgresColumn column, PgType type, ValueNotes notes) {}

  private final String select;
  private final PgType[] types;
  private final ValueNotes[] notes;

  /** For each of the rows at hand, where its next field begins and where it ends. */
  private final int[] positions = new int[MAX_ROWS];

  private final int[] ends = new int[MAX_ROWS];

  BinaryCopyReader(String from, List<CopiedColumn> fields) {
    select =
        fields.stream()
            .map(field -> field.type().selectExpression(field.column().sql()))
            .collect(joining(", ", "SELECT ", " FROM " + from));
    types = fields.stream().map(CopiedColumn::type).toArray(PgType[]::new);
    notes = fields.stream().map(CopiedColumn::notes).toArray(ValueNotes[]::new);
  }

  PgType type(int column) {
    return types[column];
  }

  /** An exception leaves the COPY under way, and the pool ends it by closing the connection. */
  void copy(Connection connection, String condition, RowWriter rows) throws SQLException {
    CopyOut copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyOut("COPY (" + select + " WHERE " + condition + ") TO STDOUT (FORMAT binary)");
    // The server sends the header in front of the first row.
    byte[] message = copy.readFromCopy();
    int start =
        message == null ? 0 : HEADER_BYTES + Integer.BYTES + (int) INT.get(message, HEADER_BYTES);
    for (; message != null; message = copy.readFromCopy(), start = 0) {
      copyRows(message, start, rows);
    }
  }

  /**
   * Copies the one or more rows of a message. The trailer, a negative number of fields, is no row.
   */
  private void copyRows(byte[] message, int start, RowWriter rows) {
    int at = start;
    while (at < message.length && message[at] >= 0) {
      int room = Math.min(MAX_ROWS, rows.maxRowsAtOnce());
      int count = 0;
      for (; count < room && at < message.length && message[at] >= 0; count++) {
        positions[count] = at + Short.BYTES;
        ends[count] =
            at == start
                ? endOfRow(message, at)
                : at - Integer.BYTES + (int) INT.get(message, at - Integer.BYTES);
        at = ends[count] + MESSAGE_HEADER_BYTES;
      }
      for (int i = 0; i < types.length; i++) {
        types[i].copyCells(message, positions, count, rows.batch().column(i), notes[i]);
      }
      if (!Arrays.equals(positions, 0, count, ends, 0, count)) {
        throw new IllegalStateException(
            "PostgreSQL sent a COPY message that is not exactly one row");
      }
      rows.endRows(count);
    }
  }

  private int endOfRow(byte[] message, int start) {
    int at = start + Short.BYTES;
    for (int i = 0; i < types.length; i++) {
      at += Integer.BYTES + Math.max(0, (int) INT.get(message, at));
    }
    return at;
  }
}
