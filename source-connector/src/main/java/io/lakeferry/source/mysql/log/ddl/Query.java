package io.lakeferry.source.mysql.log.ddl;

import io.lakeferry.source.mysql.log.row.Bytes;
import io.lakeferry.source.mysql.log.row.Charsets;
import java.util.stream.IntStream;

/** A statement in the binlog. Its text may hold values, and is never shown. */
public record Query(String database, String sql, long sqlMode, boolean failed, boolean mariaDb) {
  private static final int LOAD_FIELDS = 13;

  public static Query read(
      Bytes body, boolean load, boolean compressed, boolean mariaDb, Charsets charsets) {
    int databaseLength = body.skip(8).u8();
    boolean failed = body.little(2) != 0;
    int statusLength = (int) body.little(2);
    Bytes status = body.skip(load ? LOAD_FIELDS : 0).slice(statusLength);
    long sqlMode = 0;
    int collation = 0;
    // Both servers write the session's flags, mode, catalog, increments and character set first.
    while (status.remaining() > 0 && collation == 0) {
      switch (status.u8()) {
        case 0, 3 -> status.skip(4);
        case 1 -> sqlMode = status.little(8);
        case 6 -> status.skip(status.u8());
        case 4 -> collation = (int) status.little(2);
        default -> status.skip(status.remaining());
      }
    }
    String database = body.text(databaseLength);
    Bytes text = compressed ? body.skip(1).inflate() : body.skip(1);
    byte[] bytes = text.take(text.remaining());
    boolean ascii = IntStream.range(0, bytes.length).allMatch(i -> bytes[i] >= 0);
    String sql =
        charsets
            .decoder(ascii ? "utf8mb4" : charsets.ofCollation(collation))
            .apply(new Bytes(bytes));
    return new Query(database, sql, sqlMode, failed, mariaDb);
  }

  boolean realIsFloat() {
    return (sqlMode & 1) != 0;
  }

  boolean ansiQuotes() {
    return (sqlMode & 4) != 0;
  }

  boolean backslashEscapes() {
    return (sqlMode & (1 << 20)) == 0;
  }

  boolean strict() {
    return (sqlMode & (3 << 21)) != 0;
  }

  @Override
  public String toString() {
    return "a statement in " + database;
  }
}
