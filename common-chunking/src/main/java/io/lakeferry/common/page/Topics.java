package io.lakeferry.common.page;

import io.lakeferry.common.model.TableId;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.zip.CRC32C;

/** The names of a pipeline's topics. */
public record Topics(String prefix) {
  private static final String PAGES = ".pages.";
  private static final String HEARTBEAT = ".heartbeat";
  private static final int LONGEST_NAME = 64;

  /** A name that a topic cannot hold as it is gets a hash, so that no two tables share a topic. */
  public String pages(TableId table) {
    String schema = legal(table.schema());
    String name = legal(table.table());
    return distinct(prefix + PAGES + schema + "." + name, table, schema, name);
  }

  /** Debezium's name for the table's topic, with the same hash. The table's name may keep dots. */
  public String envelopes(TableId table) {
    String schema = legal(table.schema());
    String name =
        table.table().matches("[A-Za-z0-9._-]{1,64}") ? table.table() : legal(table.table());
    return distinct(prefix + "." + schema + "." + name, table, schema, name);
  }

  private static String distinct(String topic, TableId table, String schema, String name) {
    if (schema.equals(table.schema()) && name.equals(table.table())) {
      return topic;
    }
    CRC32C hash = new CRC32C();
    hash.update((table.schema() + "\0" + table.table()).getBytes(StandardCharsets.UTF_8));
    return topic + "." + HexFormat.of().toHexDigits((int) hash.getValue());
  }

  public String heartbeat() {
    return prefix + HEARTBEAT;
  }

  /** Whether the name is of the form that {@link #pages} gives, whatever the prefix. */
  public static boolean holdsPages(String topic) {
    int at = topic.indexOf(PAGES);
    return at >= 0 && topic.indexOf('.', at + PAGES.length()) >= 0;
  }

  public static boolean isHeartbeat(String topic) {
    return topic.endsWith(HEARTBEAT) && !topic.contains(PAGES);
  }

  private static String legal(String name) {
    String legal = name.replaceAll("[^A-Za-z0-9_-]", "_");
    return legal.substring(0, Math.min(legal.length(), LONGEST_NAME));
  }
}
