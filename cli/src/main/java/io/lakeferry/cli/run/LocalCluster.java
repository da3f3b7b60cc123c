package io.lakeferry.cli.run;

import io.lakeferry.cli.cluster.Archives;
import io.lakeferry.cli.cluster.BrokerSetup;
import io.lakeferry.cli.cluster.KafkaRelease;
import io.lakeferry.cli.cluster.WorkerSetup;
import io.lakeferry.cli.config.StateFolder;
import io.lakeferry.cli.connect.ConnectApi;
import io.lakeferry.cli.connect.Login;
import io.lakeferry.cli.connect.LoginFiles;
import io.lakeferry.cli.process.ChildProcess;
import io.lakeferry.cli.process.Futures;
import io.lakeferry.cli.process.Ports;
import io.lakeferry.cli.process.ServerException;
import io.lakeferry.cli.process.TempFolder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.provider.FileConfigProvider;

/**
 * Runs a Kafka broker and a Connect worker on a state folder. Pages and the source's offsets are
 * kept from run to run. The worker's group and configs are not, so that no connector starts on an
 * earlier run's ports. Both servers have a new password in each run.
 */
final class LocalCluster implements AutoCloseable {
  private static final String EARLIER_WORKERS = "connect-[0-9a-f-]{36}-(config|status)";
  private static final String TETHER =
      "trap '' INT HUP; exec 3<&0; (read -r _ <&3; kill -9 $$ 2>/dev/null; rm -rf -- %s) & exec \"$@\"";
  private static final Map<String, String> BROKER =
      Map.of(
          // Pages leave only through StateFolderCleaner, once the lake has them.
          "log.retention.ms", "-1",
          "log.segment.bytes", "33554432",
          "log.retention.check.interval.ms", "10000",
          "log.segment.delete.delay.ms", "1000",
          "log.flush.start.offset.checkpoint.interval.ms", "5000",
          // The database is released once Kafka has a page, and there is no replica.
          "log.flush.interval.messages", "1");

  private final Path brokerLog;
  private final Path workerLog;
  private final Map<String, String> brokerClient;
  private final ChildProcess broker;
  private final Admin admin;
  private final ConnectApi connect;
  private final ChildProcess worker;
  private final Path secrets = new TempFolder("secrets").path();
  private final Path loginFile;

  LocalCluster(StateFolder state, String heap) {
    brokerLog = state.logs().resolve("broker.log");
    workerLog = state.logs().resolve("worker.log");
    Path plugins = Archives.unzip().path();
    BrokerSetup brokerSetup = new BrokerSetup(new TempFolder("kafka").path(), Ports.free());
    Login brokerLogin = Login.random();
    brokerClient = brokerSetup.clientProperties(brokerLogin);
    broker = startBroker(brokerSetup, state.kafka(), brokerLogin);
    admin = Admin.create(Map.<String, Object>copyOf(brokerClient));
    try {
      List<String> stale =
          await(admin.listTopics().names()).stream()
              .filter(topic -> topic.matches(EARLIER_WORKERS))
              .toList();
      await(admin.deleteTopics(stale).all());
      WorkerSetup setup = new WorkerSetup(new TempFolder("connect").path(), Ports.free());
      Login login = Login.random();
      LoginFiles note = new LoginFiles();
      ProcessBuilder command = workerCommand(setup, plugins, heap, login);
      connect = new ConnectApi(setup.url(), login);
      worker = startTethered(command, workerLog, setup.home(), plugins, secrets, note.folder());
      worker.awaitReady("The Connect worker", connect::isHealthy);
      loginFile = note.write(setup.url(), login, brokerClient);
    } catch (RuntimeException e) {
      admin.close();
      broker.close();
      throw e;
    }
  }

  private ChildProcess startBroker(BrokerSetup setup, Path data, Login login) {
    Map<String, String> properties = new HashMap<>(BROKER);
    properties.putAll(BrokerSetup.admitting(login));
    ProcessBuilder command = setup.prepare(data, BrokerSetup.SMALL_JVM, properties);
    ChildProcess started = startTethered(command, brokerLog, setup.home());
    started.awaitReady("The Kafka broker", () -> Ports.isOpen(setup.port()));
    return started;
  }

  private ProcessBuilder workerCommand(WorkerSetup setup, Path plugins, String heap, Login login) {
    Map<String, String> properties = WorkerSetup.newGroup(brokerClient, plugins);
    properties.putAll(WorkerSetup.admitting(login, plugins));
    properties.put("offset.storage.topic", OffsetsTopic.NAME);
    properties.put("offset.flush.interval.ms", "1000");
    properties.put("config.providers", "file");
    properties.put("config.providers.file.class", FileConfigProvider.class.getName());
    properties.put("config.providers.file.param.allowed.paths", secrets.toString());
    List<String> options = List.of("-XX:+UseG1GC", "-Xmx" + heap, "-XX:+ExitOnOutOfMemoryError");
    return setup.prepare(KafkaRelease.NEWEST, options, properties);
  }

  /**
   * Ties a server to this JVM by its standard input, which the kernel closes even after {@code kill
   * -9}. The server is deaf to the terminal's signals, so that servers can be stopped in order. Its
   * scratch folders are deleted when it ends, however that comes about.
   */
  private static ChildProcess startTethered(ProcessBuilder server, Path log, Path... scratch) {
    String folders =
        Stream.of(scratch)
            .map(folder -> "'" + folder.toString().replace("'", "'\\''") + "'")
            .collect(Collectors.joining(" "));
    server.command().addAll(0, List.of("sh", "-c", TETHER.formatted(folders), "lakeferry"));
    return ChildProcess.start(server, log);
  }

  static <T> T await(KafkaFuture<T> answer) {
    try {
      return Futures.result(answer);
    } catch (KafkaException e) {
      throw new ServerException("The Kafka broker does not answer: " + e, e);
    }
  }

  Map<String, String> brokerClient() {
    return brokerClient;
  }

  Admin admin() {
    return admin;
  }

  ConnectApi connect() {
    return connect;
  }

  /** The file that has the REST API's {@code user:password}, for as long as the worker lives. */
  Path loginFile() {
    return loginFile;
  }

  /** This file is outside the state folder, private, and deleted when the worker ends. */
  Path secretsFile() {
    return secrets.resolve("secrets.properties");
  }

  void checkAlive() {
    if (!broker.isAlive()) {
      throw new ServerException("The Kafka broker has ended. See " + brokerLog + ".");
    }
    if (!worker.isAlive()) {
      throw new ServerException(
          "The Connect worker has ended. If it ran out of memory, raise --heap. See %s."
              .formatted(workerLog));
    }
  }

  /** The worker goes first, since it stores its last offsets in the broker. */
  @Override
  public synchronized void close() {
    admin.close(Duration.ZERO);
    try (broker;
        worker) {
      for (ChildProcess server : List.of(worker, broker)) {
        if (broker.isAlive()) {
          server.stop();
        }
      }
    }
  }
}
