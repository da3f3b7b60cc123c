package io.lakeferry.source.database;

/** The log does not continue from a position: changes were lost, or its history was replaced. */
public class GapException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public GapException(String message) {
    super(message);
  }
}
