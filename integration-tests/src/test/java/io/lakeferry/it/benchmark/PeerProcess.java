package io.lakeferry.it.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakeferry.cli.cluster.Archives;
import io.lakeferry.cli.process.CacheFolder;
import io.lakeferry.cli.process.Folders;
import io.lakeferry.cli.process.Jvm;
import io.lakeferry.cli.process.MavenJars;
import io.lakeferry.cli.process.Programs;
import io.lakeferry.cli.process.TempFolder;
import io.lakeferry.it.TestFiles;
import io.lakeferry.testkit.Packages;
import io.lakeferry.testkit.PostgresServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A peer that is a program of its own. It prints a line such as {@code phase=load seconds=1.5} for
 * each task.
 */
final class PeerProcess implements AutoCloseable {
  private static final Path SOURCES =
      Archives.projectFolder().resolve("integration-tests/src/test/resources/peers");
  private static final String FLINK = "1.20.3";

  private final TempFolder folder = new TempFolder("peer");
  private final Process process;
  private final BufferedReader lines;
  private final Path log;

  private PeerProcess(
      String name, ProcessBuilder command, PostgresServer server, String table, String... more)
      throws IOException {
    command
        .command()
        .addAll(List.of(Integer.toString(server.port()), table, folder.resolve("lake").toString()));
    command.command().addAll(List.of(more));
    command.environment().put("PGPASSWORD", server.password());
    log = TestFiles.log(name);
    process = command.directory(folder.path().toFile()).redirectError(log.toFile()).start();
    lines = process.inputReader(StandardCharsets.UTF_8);
  }

  /** A bare copy through ADBC and PyArrow. */
  static PeerProcess arrowCopy(PostgresServer server, String table) throws IOException {
    Path python =
        Packages.condaEnvironment(
                "arrow-copy",
                "python=3.13",
                "libadbc-driver-postgresql",
                "pyiceberg",
                "pyarrow",
                "sqlalchemy")
            .resolve("bin/python");
    return new PeerProcess(
        "arrow",
        new ProcessBuilder(python.toString(), SOURCES.resolve("arrow_load.py").toString()),
        server,
        table);
  }

  /** Flink CDC into Iceberg's upserts. After its load it takes commands. */
  static PeerProcess flinkCdc(PostgresServer server, String table) throws IOException {
    List<Path> jars =
        new ArrayList<>(
            MavenJars.resolve(
                Stream.concat(
                        Stream.of(
                                "clients",
                                "streaming-java",
                                "table-api-java-bridge",
                                "table-runtime",
                                "table-planner-loader",
                                "connector-base",
                                "connector-files")
                            .map(module -> "org.apache.flink:flink-" + module + ":" + FLINK),
                        Stream.of(
                            "org.apache.flink:flink-metrics-dropwizard:1.20.1",
                            "org.apache.hadoop:hadoop-client-api:3.4.1",
                            "org.apache.hadoop:hadoop-client-runtime:3.4.1"))
                    .toArray(String[]::new)));
    jars.add(bundle("org.apache.flink:flink-sql-connector-postgres-cdc:3.5.0"));
    jars.add(bundle("org.apache.iceberg:iceberg-flink-runtime-1.20:1.11.0"));
    List<String> options = new ArrayList<>(List.of("-Xmx4g", "-XX:+UseG1GC"));
    Stream.of(
            "lang",
            "util",
            "util.concurrent",
            "util.concurrent.atomic",
            "nio",
            "io",
            "net",
            "time",
            "text",
            "lang.reflect")
        .forEach(name -> options.add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
    return new PeerProcess(
        "flink",
        Jvm.command(jars, options, SOURCES.resolve("FlinkCdc.java").toString()),
        server,
        table,
        "follow");
  }

  /** These jars hold all that they need, and yet list dependencies. */
  private static Path bundle(String artifact) {
    Path cached =
        Packages.install(
            artifact.replace(':', '-'),
            target ->
                Programs.run(
                    new ProcessBuilder(
                            "mvn",
                            "-B",
                            "-q",
                            "org.apache.maven.plugins:maven-dependency-plugin:3.9.0:copy",
                            "-Dartifact=" + artifact,
                            "-DoutputDirectory=" + target)
                        .directory(CacheFolder.folder().toFile())));
    return Folders.list(cached).stream()
        .filter(file -> file.toString().endsWith(".jar"))
        .findAny()
        .orElseThrow();
  }

  /** Waits for the load, which has to have this many rows, and returns its seconds. */
  double load(long rows) throws IOException {
    String line = next("phase=load");
    assertThat(line).contains(" rows=" + rows + " ");
    return seconds(line);
  }

  /**
   * Waits until the lake has the table's highest id. The command is {@code wait} or {@code resume}.
   */
  double catchUp(String command) throws IOException {
    send(command);
    return seconds(next("phase=" + command));
  }

  void pause() throws IOException {
    send("pause");
    next("paused");
  }

  private void send(String command) throws IOException {
    process.getOutputStream().write((command + "\n").getBytes(StandardCharsets.UTF_8));
    process.getOutputStream().flush();
  }

  private String next(String start) throws IOException {
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      if (line.startsWith(start)) {
        return line;
      }
    }
    throw new IOException("The peer has ended. See " + log);
  }

  private static double seconds(String line) {
    return Double.parseDouble(line.replaceFirst(".* seconds=(\\S+).*", "$1"));
  }

  @Override
  public void close() {
    try (folder) {
      process.destroyForcibly().onExit().join();
    }
  }
}
