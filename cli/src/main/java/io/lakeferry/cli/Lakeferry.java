package io.lakeferry.cli;

import io.lakeferry.cli.demo.DemoCommand;
import io.lakeferry.cli.plan.PlanCommand;
import io.lakeferry.cli.servers.AtExit;
import io.lakeferry.cli.servers.ServerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point of {@code ./lakeferry}. */
@Command(
    name = "lakeferry",
    description = "Mirrors databases into lake tables through Kafka Connect.",
    subcommands = {DemoCommand.class, PlanCommand.class})
public final class Lakeferry {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  public static void main(String[] arguments) {
    CommandLine commandLine =
        new CommandLine(new Lakeferry())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionExceptionHandler((failure, command, parsed) -> report(failure));
    System.exit(commandLine.execute(arguments));
  }

  private static int report(Exception failure) throws Exception {
    // After Ctrl-C, a failure is only the echo of the servers going away.
    if (AtExit.isExiting()) {
      return 1;
    }
    if (failure instanceof ServerException) {
      System.err.println(failure.getMessage());
      return 1;
    }
    throw failure;
  }
}
