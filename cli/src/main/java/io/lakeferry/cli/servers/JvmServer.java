package io.lakeferry.cli.servers;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server in a JVM of its own, with a temporary folder that lasts until it is closed. */
public abstract class JvmServer implements AutoCloseable {
  final TempFolder home;
  private final Path log;
  private @Nullable List<Path> scratch;
  private @Nullable ChildProcess process;

  JvmServer(String folderName, Path log) {
    this.home = new TempFolder(folderName);
    this.log = log.toAbsolutePath();
  }

  /** Starts a stopped server again, on the same port and data, and waits until it is ready. */
  public abstract void start();

  /** Puts the server on a {@link Tether}. It can then be started only once. */
  final void tether(List<Path> folders) {
    scratch = folders;
  }

  final void launch(String title, ProcessBuilder command, BooleanSupplier ready) {
    if (scratch != null) {
      Tether.around(command, Stream.concat(Stream.of(home.path()), scratch.stream()));
    }
    process = ChildProcess.start(command, log);
    process.awaitReady(title, ready);
  }

  public final Path logFile() {
    return log;
  }

  public boolean isAlive() {
    return process != null && process.isAlive();
  }

  public final long pid() {
    return requireNonNull(process).pid();
  }

  /** Shuts down cleanly. */
  public void stop() {
    requireNonNull(process).stop();
  }

  /** Ends the process with SIGKILL. */
  public void kill() {
    if (process != null) {
      process.kill();
    }
  }

  public final void restart() {
    stop();
    start();
  }

  /** Sends SIGSTOP. */
  public final void freeze() {
    requireNonNull(process).signal("STOP");
  }

  /** Sends SIGCONT. */
  public final void thaw() {
    requireNonNull(process).signal("CONT");
  }

  @Override
  public void close() {
    kill();
    home.close();
  }
}
