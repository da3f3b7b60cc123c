package io.lakeferry.cli.demo;

import static java.util.Objects.requireNonNull;

import io.lakeferry.cli.servers.Archives;
import io.lakeferry.cli.servers.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code ./lakeferry demo}. */
@Command(
    name = "demo",
    description =
        "Starts PostgreSQL, Kafka and Connect, mirrors a changing table into Iceberg, compares the"
            + " two and stops everything. Exits with 0 only if they are equal.")
public final class DemoCommand implements Callable<Integer> {
  @Spec @Nullable CommandSpec spec;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "Rows in the table before the load (default: ${DEFAULT-VALUE}).")
  long rows = 1_000_000;

  @Option(
      names = "--output",
      paramLabel = "FOLDER",
      description = "Where each run leaves a folder with its lake and logs (default: target/demo).")
  Path output = Archives.projectFolder().resolve("target/demo");

  @Override
  public Integer call() throws IOException, SQLException {
    if (rows < 1) {
      throw new ParameterException(
          requireNonNull(spec).commandLine(), "--rows must be at least 1, not " + rows + ".");
    }
    Path folder = Files.createTempDirectory(Folders.create(output.toAbsolutePath()), "run-");
    return new Demo(rows, folder, System.out).run() ? 0 : 1;
  }
}
