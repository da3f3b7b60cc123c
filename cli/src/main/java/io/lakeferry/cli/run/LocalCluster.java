package io.lakeferry.cli.run;

import io.lakeferry.cli.config.StateFolder;
import io.lakeferry.cli.servers.Archives;
import io.lakeferry.cli.servers.AtExit;
import io.lakeferry.cli.servers.ConnectWorker;
import io.lakeferry.cli.servers.Folders;
import io.lakeferry.cli.servers.JvmServer;
import io.lakeferry.cli.servers.KafkaBroker;
import io.lakeferry.cli.servers.Login;
import io.lakeferry.cli.servers.LoginNote;
import io.lakeferry.cli.servers.ServerException;
import io.lakeferry.cli.servers.TempFolder;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaFuture;

/**
 * A broker and a worker on a state folder. Pages and the source's offsets are kept from run to run.
 * The worker's group and configs are not, so that nothing starts on an earlier run's ports. Both
 * servers have a password of their own in each run.
 */
final class LocalCluster implements AutoCloseable {
  private static final String EARLIER_WORKERS = "connect-[0-9a-f-]{36}-(config|status)";
  private static final Map<String, String> BROKER =
      Map.of(
          // Pages leave only through Housekeeping, once the lake has them.
          "log.retention.ms", "-1",
          "log.segment.bytes", "33554432",
          "log.retention.check.interval.ms", "10000",
          "log.segment.delete.delay.ms", "1000",
          "log.flush.start.offset.checkpoint.interval.ms", "5000",
          // The database is released once Kafka has a page, and there is no replica.
          "log.flush.interval.messages", "1");

  private final KafkaBroker broker;
  private final Admin admin;
  private final ConnectWorker worker;
  private final TempFolder secrets = new TempFolder("secrets");
  private final Path loginFile;

  LocalCluster(StateFolder state, String heap) {
    Path plugins = Archives.unzip().path();
    broker = KafkaBroker.resume(state.kafka(), state.logs().resolve("broker.log"), BROKER);
    admin = broker.admin();
    try {
      Login login = Login.random();
      List<String> stale =
          await(admin.listTopics().names()).stream()
              .filter(topic -> topic.matches(EARLIER_WORKERS))
              .toList();
      await(admin.deleteTopics(stale).all());
      LoginNote note = new LoginNote();
      AtExit.register(() -> Folders.delete(note.folder()));
      worker =
          ConnectWorker.builder(broker, plugins)
              .heap(heap)
              .jvmOption("-XX:+ExitOnOutOfMemoryError")
              .property("offset.storage.topic", OffsetsTopic.NAME)
              .property("offset.flush.interval.ms", "1000")
              .property("config.providers", "file")
              .property(
                  "config.providers.file.class",
                  "org.apache.kafka.common.config.provider.FileConfigProvider")
              .property("config.providers.file.param.allowed.paths", secrets.path().toString())
              .login(login)
              .tethered(plugins, secrets.path(), note.folder())
              .start(state.logs().resolve("worker.log"));
      loginFile = note.write(URI.create("http://" + worker.id()), login, broker);
    } catch (RuntimeException e) {
      admin.close();
      broker.close();
      throw e;
    }
  }

  static <T> T await(KafkaFuture<T> answer) {
    try {
      return answer.toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException e) {
      throw new ServerException("The Kafka broker does not answer: " + e.getCause(), e);
    }
  }

  KafkaBroker broker() {
    return broker;
  }

  Admin admin() {
    return admin;
  }

  ConnectWorker worker() {
    return worker;
  }

  /** The file that has the REST API's {@code user:password}, for as long as the worker lives. */
  Path loginFile() {
    return loginFile;
  }

  /** Outside the state folder, for this user only, and gone with the worker. */
  Path secretsFile() {
    return secrets.resolve("secrets.properties");
  }

  void checkAlive() {
    if (!broker.isAlive()) {
      throw new ServerException("The Kafka broker has ended. See " + broker.logFile() + ".");
    }
    if (!worker.isAlive()) {
      throw new ServerException(
          "The Connect worker has ended. If it ran out of memory, raise --heap. See %s."
              .formatted(worker.logFile()));
    }
  }

  /** The worker goes first, since it stores its last offsets in the broker. */
  @Override
  public synchronized void close() {
    admin.close(Duration.ZERO);
    try (broker;
        worker) {
      for (JvmServer server : List.of(worker, broker)) {
        if (broker.isAlive()) {
          server.stop();
        }
      }
    }
  }
}
