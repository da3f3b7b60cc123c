package io.lakeferry.cli.config;

import java.nio.file.Path;

/**
 * A config that cannot be read or would be refused. The message is for the user, and holds no
 * secret.
 */
public final class BadConfigException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BadConfigException(Path file, String causeAndRemedy) {
    this(file + ": " + causeAndRemedy);
  }

  public BadConfigException(String message) {
    super(message);
  }
}
