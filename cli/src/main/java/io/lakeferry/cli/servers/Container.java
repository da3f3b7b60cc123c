package io.lakeferry.cli.servers;

import static java.util.Objects.requireNonNull;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.PortBinding;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.utility.DockerImageName;

/** A database server in a container: the last resort, where no programs can be had. */
final class Container implements Backend {
  private static final Duration LIMIT = Duration.ofMinutes(3);

  private final Image image;
  private final GenericContainer<?> container;
  private final Runnable removal;

  /** An image, the port that it listens on, and the signals that stop and crash it. */
  record Image(String name, int port, String stopSignal, String crashSignal) {}

  Container(Image image, int port, Map<String, String> environment, List<String> command) {
    this.image = image;
    container = new GenericContainer<>(DockerImageName.parse(image.name()));
    container
        .withEnv(environment)
        .withCommand(command.toArray(String[]::new))
        .withExposedPorts(image.port())
        // A fixed port, because Docker would choose another at each restart.
        .withCreateContainerCmdModifier(
            create ->
                requireNonNull(create.getHostConfig())
                    .withPortBindings(
                        PortBinding.parse(Ports.HOST + ":" + port + ":" + image.port())))
        .withStartupTimeout(LIMIT);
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
    await("start", ready);
  }

  @Override
  public void stop(boolean immediately) {
    if (container.isRunning()) {
      docker()
          .killContainerCmd(container.getContainerId())
          .withSignal(immediately ? image.crashSignal() : image.stopSignal())
          .exec();
      await("stop", () -> !container.isRunning());
    }
  }

  private void await(String what, BooleanSupplier done) {
    if (!Polling.until(LIMIT, done)) {
      throw new ServerException(
          image.name() + " did not " + what + ". Its log:\n" + container.getLogs());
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
