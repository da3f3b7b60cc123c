package io.lakeferry.sink.metrics;

import java.util.Locale;

/** What a sink is doing with a table. */
public enum SinkPhase {
  OPENING,
  LOADING,
  STREAMING,
  PAUSED,

  /** It cannot go on just now, but another try or a later page may mend that. */
  RETRYING,

  SET_ASIDE;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
