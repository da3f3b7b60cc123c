package io.lakeferry.cli.servers;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.PortBinding;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.DockerImageName;

/** PostgreSQL in a container: the last resort, where no programs can be had. */
final class ContainerPostgres implements PostgresBackend {
  private static final Duration LIMIT = Duration.ofMinutes(2);

  private final GenericContainer<?> container;
  private final Runnable removal;

  ContainerPostgres(
      int major, int port, String user, String password, Map<String, String> settings) {
    List<String> command = new ArrayList<>(List.of("postgres"));
    settings.forEach((name, value) -> command.addAll(List.of("-c", name + "=" + value)));
    container = new GenericContainer<>(DockerImageName.parse("postgres:" + major));
    container
        .withEnv(Map.of("POSTGRES_USER", user, "POSTGRES_PASSWORD", password))
        .withCommand(command.toArray(String[]::new))
        .withExposedPorts(5432)
        // A fixed port, because Docker would choose another at each restart.
        .withCreateContainerCmdModifier(
            create ->
                requireNonNull(create.getHostConfig())
                    .withPortBindings(PortBinding.parse(Ports.HOST + ":" + port + ":5432")))
        .waitingFor(Wait.forLogMessage(".*ready to accept connections.*\\s", 2));
    removal = container::stop;
  }

  static boolean dockerAnswers() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  @Override
  public void start(BooleanSupplier ready) {
    if (container.getContainerId() == null) {
      AtExit.register(removal);
      container.start();
    } else {
      docker().startContainerCmd(container.getContainerId()).exec();
    }
    if (!Polling.until(LIMIT, ready)) {
      throw new ServerException("PostgreSQL did not start. Its log:\n" + container.getLogs());
    }
  }

  @Override
  public void stop(boolean immediately) {
    if (!container.isRunning()) {
      return;
    }
    docker()
        .killContainerCmd(container.getContainerId())
        .withSignal(immediately ? "SIGQUIT" : "SIGINT")
        .exec();
    if (!Polling.until(LIMIT, () -> !container.isRunning())) {
      throw new ServerException("PostgreSQL did not stop. Its log:\n" + container.getLogs());
    }
  }

  private DockerClient docker() {
    return container.getDockerClient();
  }

  @Override
  public void close() {
    removal.run();
    AtExit.cancel(removal);
  }
}
