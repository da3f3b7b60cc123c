package io.lakeferry.source.database;

/** A table was altered or dropped under a load, which has to begin again. */
public class ShapeChangedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ShapeChangedException(String message) {
    super(message);
  }
}
