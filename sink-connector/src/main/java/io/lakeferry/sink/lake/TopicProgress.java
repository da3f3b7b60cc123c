package io.lakeferry.sink.lake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.LakeType;
import io.lakeferry.common.model.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * How much a table has of a topic that holds no pages.
 *
 * @param schema holds every row so far, so that a restart judges later records alike
 */
public record TopicProgress(TableSchema schema, Map<Integer, Mark> partitions) {
  /**
   * A partition's last record that the table has.
   *
   * @param timestamp the record's, which shows whether the topic is still the same one
   * @param reached the newest change up to there
   */
  public record Mark(long offset, long timestamp, LogPlace reached) {}

  public TopicProgress {
    partitions = Map.copyOf(partitions);
  }

  void writeTo(ObjectNode json) {
    ObjectNode columns = json.putObject("columns");
    schema.columns().forEach(column -> columns.put(column.name(), column.type().toString()));
    ArrayNode key = json.putArray("key");
    schema.key().forEach(key::add);
    ObjectNode marks = json.putObject("partitions");
    new TreeMap<>(partitions)
        .forEach(
            (partition, mark) ->
                marks
                    .putObject(partition.toString())
                    .put("offset", mark.offset)
                    .put("timestamp", mark.timestamp)
                    .put("committedAt", mark.reached.committedAt())
                    .put("commit", mark.reached.commit())
                    .put("lsn", mark.reached.lsn()));
  }

  static TopicProgress read(JsonNode json) {
    List<String> key = new ArrayList<>();
    json.required("key").forEach(name -> key.add(name.asText()));
    List<Column> columns = new ArrayList<>();
    for (Map.Entry<String, JsonNode> column : json.required("columns").properties()) {
      String name = column.getKey();
      columns.add(
          new Column(name, LakeType.parse(column.getValue().asText()), !key.contains(name)));
    }
    Map<Integer, Mark> marks = new TreeMap<>();
    for (Map.Entry<String, JsonNode> partition : json.required("partitions").properties()) {
      JsonNode mark = partition.getValue();
      marks.put(
          Integer.valueOf(partition.getKey()),
          new Mark(
              Progress.number(mark, "offset"),
              Progress.number(mark, "timestamp"),
              new LogPlace(
                  Progress.number(mark, "committedAt"),
                  Progress.number(mark, "commit"),
                  Progress.number(mark, "lsn"))));
    }
    return new TopicProgress(new TableSchema(columns, key), marks);
  }
}
