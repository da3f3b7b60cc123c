package io.lakeferry.it.stores;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import io.lakeferry.it.SharedS3;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The five Glue actions that the sink needs, for the holder of the shared S3 server's key. */
final class MockGlue extends LoopbackService {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Reply DONE = new Reply(200, "{}");

  private final Map<String, JsonNode> databases = new ConcurrentHashMap<>();
  private final Map<String, JsonNode> tables = new ConcurrentHashMap<>();

  MockGlue() {
    super("application/x-amz-json-1.1");
  }

  Optional<String> metadataLocation(String qualifiedName) {
    return Optional.ofNullable(tables.get(qualifiedName))
        .map(table -> table.at("/Parameters/metadata_location").asText());
  }

  @Override
  Reply answer(HttpExchange request, String body) throws IOException {
    String signature = String.valueOf(request.getRequestHeaders().getFirst("Authorization"));
    if (!signature.contains(SharedS3.server().accessKey())) {
      return error("UnrecognizedClientException");
    }
    JsonNode input = JSON.readTree(body);
    String name = input.path("Name").asText();
    return switch (request.getRequestHeaders().getFirst("X-Amz-Target")) {
      case "AWSGlue.GetDatabase" -> found("Database", databases.get(name));
      case "AWSGlue.GetTable" ->
          found("Table", tables.get(input.path("DatabaseName").asText() + "." + name));
      case "AWSGlue.CreateDatabase" -> {
        JsonNode database = input.path("DatabaseInput");
        yield databases.putIfAbsent(database.path("Name").asText(), database) == null
            ? DONE
            : error("AlreadyExistsException");
      }
      case "AWSGlue.CreateTable" -> store(input, "AlreadyExistsException");
      case "AWSGlue.UpdateTable" -> store(input, "ConcurrentModificationException");
      default -> error("AccessDeniedException");
    };
  }

  /** A request without a version is for a table that has none. */
  private Reply store(JsonNode input, String conflict) {
    String database = input.path("DatabaseName").asText();
    if (!databases.containsKey(database)) {
      return error("EntityNotFoundException");
    }
    ObjectNode table = (ObjectNode) input.path("TableInput");
    String key = database + "." + table.path("Name").asText();
    int version = tables.getOrDefault(key, JSON.missingNode()).path("VersionId").asInt();
    if (version != input.path("VersionId").asInt()) {
      return error(conflict);
    }
    tables.put(
        key, table.put("DatabaseName", database).put("VersionId", Integer.toString(version + 1)));
    return DONE;
  }

  private static Reply found(String kind, JsonNode entity) {
    return entity == null
        ? error("EntityNotFoundException")
        : new Reply(200, JSON.createObjectNode().set(kind, entity).toString());
  }

  private static Reply error(String type) {
    return new Reply(400, "{\"__type\": \"%s\", \"Message\": \"%s\"}".formatted(type, type));
  }
}
