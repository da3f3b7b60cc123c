package io.lakeferry.it.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.stream.LongStream;

/** A row or document. Its other columns follow from its id, and so does any key. */
public record Entry(long id, long amount, long revision) {
  /** What a table's key is made of. */
  public enum Key {
    ID,
    /** Text in both cases, which collations order differently from Java. */
    CODE,
    /** For MongoDB, a key of another BSON type in each region. */
    REGION_AND_ID,
    /** MongoDB only. */
    OBJECT_ID
  }

  /** The entries with the ids from one number to another, inclusive. */
  public static List<Entry> range(long from, long to, long amount) {
    return LongStream.rangeClosed(from, to).mapToObj(id -> new Entry(id, amount, 0)).toList();
  }

  String code() {
    String code = UUID.nameUUIDFromBytes(Long.toString(id).getBytes(UTF_8)).toString();
    return id % 2 == 0 ? code : code.toUpperCase(Locale.ROOT);
  }

  String region() {
    return "r" + Math.floorMod(id, 7);
  }
}
