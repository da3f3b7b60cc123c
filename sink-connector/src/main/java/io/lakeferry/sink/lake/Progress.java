package io.lakeferry.sink.lake;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lakeferry.common.TableException;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.page.Lineage;
import org.jspecify.annotations.Nullable;

/**
 * What a version of a lake table holds, stored in the commit that made it.
 *
 * @param resume the oldest page that is still needed
 * @param strategy the one that the table was built with
 * @param numbering of use only to {@link Strategy#APPEND}
 * @param records present if the topic holds no pages. Then the cursor only counts changes.
 */
public record Progress(
    String origin,
    TableId table,
    Cursor cursor,
    Bookmark resume,
    Strategy strategy,
    Numbering numbering,
    @Nullable TopicProgress records) {
  /** Version 2 changed only {@code records}, so a table that is made of pages stays at 1. */
  private static final int VERSION = 2;

  private static final ObjectMapper JSON = new ObjectMapper();

  /** Of a table that is made of pages. */
  public Progress(
      String origin,
      TableId table,
      Cursor cursor,
      Bookmark resume,
      Strategy strategy,
      Numbering numbering) {
    this(origin, table, cursor, resume, strategy, numbering, null);
  }

  /** Of a table with the default strategy. */
  public Progress(String origin, TableId table, Cursor cursor, Bookmark resume) {
    this(origin, table, cursor, resume, Strategy.MERGE, Numbering.START);
  }

  public Progress with(Numbering next) {
    return new Progress(origin, table, cursor, resume, strategy, next, records);
  }

  public String toJson() {
    ObjectNode json =
        JSON.createObjectNode()
            .put("version", records == null ? 1 : VERSION)
            .put("origin", origin)
            .put("schema", table.schema())
            .put("table", table.table())
            .put("epoch", cursor.lineage().epoch())
            .put("base", cursor.lineage().base())
            .put("load", cursor.lineage().load())
            .put("last", cursor.last())
            .put("lastTransaction", cursor.lastTransaction())
            .put("handedOver", cursor.handedOver())
            .put("offset", resume.offset())
            .put("checksum", resume.checksum())
            .put("strategy", strategy.toString())
            .put("era", numbering.era())
            .put("loadedAt", numbering.loadedAt())
            .put("loaded", numbering.loaded());
    if (records != null) {
      records.writeTo(json.putObject("records"));
    }
    return json.toString();
  }

  /**
   * Reads what {@link #toJson} wrote.
   *
   * @throws TableException if it is damaged or of a newer version
   */
  public static Progress fromJson(LakeName holder, String text) {
    try {
      JsonNode json = JSON.readTree(text);
      int version = json.required("version").asInt();
      if (version < 1 || version > VERSION) {
        throw new TableException(
            "Lake table %s has progress of format version %d, and this sink reads up to %d. Upgrade the sink plugin."
                .formatted(holder, version, VERSION));
      }
      Lineage lineage =
          new Lineage(number(json, "epoch"), number(json, "base"), number(json, "load"));
      return new Progress(
          json.required("origin").asText(),
          new TableId(json.required("schema").asText(), json.required("table").asText()),
          new Cursor(
              lineage,
              number(json, "last"),
              number(json, "lastTransaction"),
              number(json, "handedOver")),
          new Bookmark(number(json, "offset"), (int) number(json, "checksum")),
          Strategy.parse(json.required("strategy").asText()),
          new Numbering(
              (int) number(json, "era"), number(json, "loadedAt"), number(json, "loaded")),
          json.has("records") ? TopicProgress.read(json.get("records"), version) : null);
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw new TableException(
          "The progress stored in lake table %s is damaged. Drop that table, and give full.refresh a new value on the source."
              .formatted(holder),
          e);
    }
  }

  static long number(JsonNode json, String field) {
    return Long.parseLong(json.required(field).asText());
  }
}
