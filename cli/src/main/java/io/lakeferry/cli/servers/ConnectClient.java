package io.lakeferry.cli.servers;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakeferry.source.offset.Offsets;
import io.lakeferry.source.offset.StreamOffset;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The parts of Connect's REST API that the demo and the tests use. */
public final class ConnectClient {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Duration LIMIT = Duration.ofMinutes(2);
  private static final HttpClient HTTP =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  private final URI base;
  private final @Nullable Login login;

  /** It logs in if the worker is that of one of this user's runs. */
  public ConnectClient(URI base) {
    this(base, LoginNote.find(base).orElse(null));
  }

  ConnectClient(URI base, @Nullable Login login) {
    this.base = base;
    this.login = login;
  }

  /** An HTTP status with its JSON body. */
  public record Reply(int status, JsonNode body) {
    /** The body, or an exception with Connect's message if the request was refused. */
    public JsonNode orThrow() {
      if (status >= 300) {
        throw new ServerException(
            "Connect answered " + status + ": " + body.path("message").asText(body.toString()));
      }
      return body;
    }
  }

  /** The error messages of each setting that has any. */
  public Map<String, List<String>> validate(Map<String, String> config) {
    String path = "/connector-plugins/" + config.get("connector.class") + "/config/validate";
    Map<String, List<String>> errors = new TreeMap<>();
    for (JsonNode entry : request("PUT", path, config).orThrow().path("configs")) {
      JsonNode value = entry.path("value");
      for (JsonNode error : value.path("errors")) {
        errors
            .computeIfAbsent(value.path("name").asText(), name -> new ArrayList<>())
            .add(error.asText());
      }
    }
    return errors;
  }

  /** Creates the connector, or replaces its settings. */
  public void put(String name, Map<String, String> config) {
    request("PUT", path(name, "/config"), config).orThrow();
  }

  /** Empty until Connect has recorded a status for the connector. */
  public JsonNode status(String name) {
    Reply reply = request("GET", path(name, "/status"), null);
    return reply.status() == 404 ? JSON.createObjectNode() : reply.orThrow();
  }

  /** The stack trace of the connector, or of one of its tasks, if any has failed. */
  public Optional<String> failure(String name) {
    return status(name).findParents("state").stream()
        .filter(part -> part.path("state").asText().equals("FAILED"))
        .map(part -> part.path("trace").asText())
        .findFirst();
  }

  /** Deletes the connector if it exists. */
  public void delete(String name) {
    Reply reply = request("DELETE", path(name, ""), null);
    if (reply.status() != 404) {
      reply.orThrow();
    }
  }

  /** Stops the connector and waits until its tasks are gone. */
  public void stop(String name) {
    request("PUT", path(name, "/stop"), null).orThrow();
    if (!Polling.until(LIMIT, () -> isStopped(status(name)))) {
      throw new ServerException("Connector " + name + " did not stop: " + status(name));
    }
  }

  public void resume(String name) {
    request("PUT", path(name, "/resume"), null).orThrow();
  }

  /** Restarts the connector and its tasks. */
  public void restart(String name) {
    request("POST", path(name, "/restart?includeTasks=true"), null).orThrow();
  }

  /** The stored offsets: an array of objects with a {@code partition} and an {@code offset}. */
  public JsonNode offsets(String name) {
    Reply reply = request("GET", path(name, "/offsets"), null);
    // Connect fails if a task stores a new partition while it lists them.
    for (int retry = 0; reply.status() == 500 && retry < 2; retry++) {
      reply = request("GET", path(name, "/offsets"), null);
    }
    return reply.orThrow().path("offsets");
  }

  /** A Lakeferry source's stored place in its log, with each table's phase. */
  public Optional<StreamOffset> streamOffset(String name) {
    return streamOffsetIn(offsets(name));
  }

  /** The same from entries in the form of {@link #offsets}. */
  public static Optional<StreamOffset> streamOffsetIn(JsonNode entries) {
    TypeReference<Map<String, Object>> flat = new TypeReference<>() {};
    Map<Map<String, Object>, Map<String, Object>> stored = new HashMap<>();
    for (JsonNode entry : entries) {
      if (entry.path("offset").isObject()) {
        stored.put(
            JSON.convertValue(entry.path("partition"), flat),
            JSON.convertValue(entry.path("offset"), flat));
      }
    }
    return new Offsets(partitions -> stored).stream();
  }

  /** Deletes the offsets of a stopped connector. */
  public void resetOffsets(String name) {
    request("DELETE", path(name, "/offsets"), null).orThrow();
  }

  /** Sends any request, and repeats it while Connect answers that it is rebalancing. */
  public Reply request(String method, String path, @Nullable Object body) {
    AtomicReference<Reply> last = new AtomicReference<>();
    Polling.until(
        LIMIT,
        () -> {
          Reply reply = send(method, path, body);
          last.set(reply);
          return reply.status() != 409;
        });
    return requireNonNull(last.get());
  }

  boolean isHealthy() {
    try {
      return send("GET", "/health", null).status() == 200;
    } catch (ServerException e) {
      return false;
    }
  }

  private static boolean isStopped(JsonNode status) {
    return status.at("/connector/state").asText().equals("STOPPED")
        && status.path("tasks").isEmpty();
  }

  private static String path(String connector, String rest) {
    return "/connectors/" + URLEncoder.encode(connector, UTF_8).replace("+", "%20") + rest;
  }

  private Reply send(String method, String path, @Nullable Object body) {
    try {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(base.resolve(path))
              .timeout(LIMIT)
              .header("Content-Type", "application/json")
              .method(
                  method,
                  body == null
                      ? HttpRequest.BodyPublishers.noBody()
                      : HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body)));
      if (login != null) {
        request.header("Authorization", login.basic());
      }
      HttpResponse<String> response =
          HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() == 401) {
        throw new ServerException(
            "Connect at %s wants a login. If a run started it, use that run's user and LAKEFERRY_CACHE."
                .formatted(base));
      }
      return new Reply(response.statusCode(), JSON.readTree(response.body()));
    } catch (IOException e) {
      throw new ServerException(method + " " + base.resolve(path) + " failed: " + e, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ServerException("Interrupted.", e);
    }
  }
}
