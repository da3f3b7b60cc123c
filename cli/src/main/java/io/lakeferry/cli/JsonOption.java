package io.lakeferry.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import picocli.CommandLine.Option;

/** The {@code --json} option, which a command takes as a picocli mixin. */
public final class JsonOption {
  static final String NAME = "--json";

  private static final ObjectMapper JSON = new ObjectMapper();

  @Option(names = NAME, description = "Print JSON in place of text.")
  boolean wanted;

  public boolean wanted() {
    return wanted;
  }

  /** A record, map or tree as one line of JSON. */
  public static String line(Object value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
