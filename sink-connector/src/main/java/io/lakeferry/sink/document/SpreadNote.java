package io.lakeferry.sink.document;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lakeferry.common.TableException;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.row.FieldKind;
import io.lakeferry.sink.sequence.Complaints;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The stored form of a table's spread columns, by the name of their document column. */
final class SpreadNote {
  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  private SpreadNote() {}

  static String toJson(Map<String, List<SpreadColumn>> documents) {
    ObjectNode note = JSON.createObjectNode().put("version", VERSION);
    ObjectNode byName = note.putObject("documents");
    documents.forEach(
        (document, columns) -> {
          ArrayNode fields = byName.putArray(document);
          for (SpreadColumn column : columns) {
            ObjectNode field = fields.addObject();
            SpreadColumn.names(column.path()).forEach(field.putArray("path")::add);
            field.put("kind", column.kind().name());
          }
        });
    return note.toString();
  }

  static Map<String, List<SpreadColumn>> fromJson(TableId table, String text) {
    try {
      JsonNode note = JSON.readTree(text);
      int version = note.required("version").asInt();
      if (version > VERSION) {
        throw new TableException(
            "The mirror of %s describes its fields in format version %d, and this sink reads up to %d. Upgrade the sink plugin."
                .formatted(table, version, VERSION));
      }
      Map<String, List<SpreadColumn>> documents = new LinkedHashMap<>();
      for (Map.Entry<String, JsonNode> document : note.required("documents").properties()) {
        List<SpreadColumn> columns = new ArrayList<>();
        document.getValue().forEach(field -> columns.add(column(document.getKey(), field)));
        documents.put(document.getKey(), columns);
      }
      return documents;
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw new TableException(
          Complaints.needsReload(table, "the lake's list of its fields is damaged"), e);
    }
  }

  private static SpreadColumn column(String document, JsonNode field) {
    List<String> names = new ArrayList<>();
    field.required("path").forEach(name -> names.add(name.asText()));
    return new SpreadColumn(
        document,
        String.join(SpreadColumn.PATH_SEPARATOR, names),
        FieldKind.valueOf(field.required("kind").asText()));
  }
}
