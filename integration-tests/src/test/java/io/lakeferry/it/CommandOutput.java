package io.lakeferry.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakeferry.cli.Lakeferry;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** How a command ended, and what it printed. */
public record CommandOutput(int exitCode, String text, String errors) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Runs the command to its end. Its output passes through files in the folder. */
  public static CommandOutput of(List<String> command, Path folder)
      throws IOException, InterruptedException {
    Path out = folder.resolve("out");
    Path errors = folder.resolve("errors");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("the command ends").isTrue();
    } finally {
      process.destroyForcibly();
    }
    return new CommandOutput(process.exitValue(), Files.readString(out), Files.readString(errors));
  }

  /** Runs {@code ./lakeferry} in this JVM, which is quicker but misses what libraries print. */
  public static CommandOutput inProcess(String... arguments) {
    StringWriter out = new StringWriter();
    StringWriter errors = new StringWriter();
    int exitCode =
        Lakeferry.commandLine()
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(errors, true))
            .execute(arguments);
    return new CommandOutput(exitCode, out.toString(), errors.toString());
  }

  public CommandOutput exitsWith(int expected) {
    assertThat(exitCode).as("%s", this).isEqualTo(expected);
    return this;
  }

  public JsonNode json() throws IOException {
    return JSON.readTree(text);
  }

  public JsonNode onlyTable() throws IOException {
    JsonNode tables = json().path("tables");
    assertThat(tables).as("%s", this).hasSize(1);
    return tables.get(0);
  }
}
