package io.lakeferry.sink.iceberg;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.CatalogHandlers;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.rest.RESTSerializers;
import org.apache.iceberg.rest.requests.CreateNamespaceRequest;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.rest.responses.ConfigResponse;
import org.apache.iceberg.rest.responses.ErrorResponse;

/** Serves a catalog over HTTP on loopback, with Iceberg's own request handlers. */
final class RestCatalogServer implements AutoCloseable {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .configure(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, false)
          .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

  static {
    RESTSerializers.registerAll(JSON);
  }

  private final JdbcCatalog catalog;
  private final HttpServer http;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicReference<Function<Supplier<Object>, Object>> nextCommit =
      new AtomicReference<>(Supplier::get);

  RestCatalogServer(JdbcCatalog catalog) {
    this.catalog = catalog;
    try {
      http = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    http.createContext("/v1/", this::handle);
    http.setExecutor(threads);
    http.start();
  }

  String uri() {
    return "http://127.0.0.1:" + http.getAddress().getPort();
  }

  /** Hands the next commit to a script, which decides when to apply it and what to answer. */
  void onNextCommit(Function<Supplier<Object>, Object> script) {
    nextCommit.set(script);
  }

  private void handle(HttpExchange exchange) throws IOException {
    int status = 200;
    Object answer;
    try {
      answer = answer(exchange);
    } catch (RuntimeException e) {
      status = status(e);
      answer =
          ErrorResponse.builder()
              .responseCode(status)
              .withType(e.getClass().getSimpleName())
              .withMessage(e.getMessage())
              .build();
    }
    try (exchange) {
      byte[] body = JSON.writeValueAsBytes(answer);
      // On a connection that is kept open, each answer waits for a delayed acknowledgement.
      exchange.getResponseHeaders().set("Connection", "close");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private static int status(RuntimeException e) {
    if (e instanceof NoSuchTableException || e instanceof NoSuchNamespaceException) {
      return 404;
    } else if (e instanceof CommitFailedException || e instanceof AlreadyExistsException) {
      return 409;
    }
    return e instanceof NotAuthorizedException ? 401 : 500;
  }

  private Object answer(HttpExchange exchange) throws IOException {
    String token = exchange.getRequestHeaders().getFirst("Authorization");
    if (token != null) {
      throw new NotAuthorizedException("Unknown: %s", token);
    }
    String[] path = exchange.getRequestURI().getPath().substring("/v1/".length()).split("/");
    InputStream body = exchange.getRequestBody();
    if (path[0].equals("config")) {
      return ConfigResponse.builder().build();
    } else if (path.length == 1) {
      return CatalogHandlers.createNamespace(
          catalog, JSON.readValue(body, CreateNamespaceRequest.class));
    } else if (path.length == 2) {
      return CatalogHandlers.loadNamespace(catalog, Namespace.of(path[1]));
    } else if (path.length == 3) {
      return CatalogHandlers.stageTableCreate(
          catalog, Namespace.of(path[1]), JSON.readValue(body, CreateTableRequest.class));
    }
    TableIdentifier table = TableIdentifier.of(path[1], path[3]);
    if (exchange.getRequestMethod().equals("GET")) {
      return CatalogHandlers.loadTable(catalog, table, RESTCatalogProperties.SnapshotMode.ALL);
    }
    UpdateTableRequest request = JSON.readValue(body, UpdateTableRequest.class);
    return nextCommit
        .getAndSet(Supplier::get)
        .apply(() -> CatalogHandlers.updateTable(catalog, table, request));
  }

  @Override
  public void close() {
    http.stop(0);
    threads.shutdown();
  }
}
