package io.lakeferry.sink.metrics;

import java.util.Locale;

/** What a sink is doing with a table. */
public enum SinkPhase {
  OPENING,
  LOADING,
  STREAMING,
  RETRYING,
  SET_ASIDE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
