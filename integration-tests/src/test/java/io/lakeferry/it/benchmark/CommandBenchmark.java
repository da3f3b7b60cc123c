package io.lakeferry.it.benchmark;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.lakeferry.cli.cluster.Archives;
import io.lakeferry.cli.output.ExitCode;
import io.lakeferry.cli.process.Jvm;
import io.lakeferry.demo.PostgresTrips;
import io.lakeferry.it.CommandOutput;
import io.lakeferry.source.jdbc.Queries;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * How long the commands take, as a user starts them, on a tiny table, a large one and many small
 * ones.
 */
class CommandBenchmark {
  private static final Figures FIGURES = new Figures();
  private static final int TABLES = Options.ROWS / 10_000;

  @TempDir Path folder;

  @AfterAll
  static void report() {
    Report.write("commands.md", new Report(FIGURES).markdown());
  }

  @ParameterizedTest
  @ValueSource(strings = {"tiny", "large", "many"})
  void commands(String part) throws Exception {
    assumeTrue(Options.wants(part));
    try (PostgresTrips database = new PostgresTrips(StockSource.startPostgres())) {
      database.create(part.equals("large") ? Options.ROWS / 5 : 100);
      try (Connection connection = database.connect()) {
        for (int i = 1; i < TABLES && part.equals("many"); i++) {
          Queries.execute(
              connection,
              "CREATE TABLE t%1$d (LIKE trips INCLUDING ALL); INSERT INTO t%1$d TABLE trips"
                  .formatted(i));
        }
      }
      Map<String, String> settings = database.sourceSettings("shop", null);
      settings.keySet().removeIf(key -> !key.matches("(database|table)\\..+"));
      String config = Jvm.writeProperties(folder.resolve("shop.properties"), settings).toString();
      time(part + ": plan", "plan", config);
      time(part + ": first run", "run", config, "--until-caught-up");
      time(part + ": second run", "run", config, "--until-caught-up");
      time(part + ": verify", "verify", config);
    }
  }

  private void time(String name, String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.add(0, Archives.projectFolder().resolve("lakeferry").toString());
    long start = System.nanoTime();
    CommandOutput.of(command, folder).exitsWith(ExitCode.OK);
    FIGURES.add(name + ", s", (System.nanoTime() - start) / 1e9);
  }
}
