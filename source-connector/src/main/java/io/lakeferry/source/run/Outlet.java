package io.lakeferry.source.run;

/** The way to Kafka. Both methods throw {@link CancellationException} once the task is stopping. */
@FunctionalInterface
public interface Outlet {
  /** Waits for room for as long as it takes. */
  void send(Outgoing record);

  /** Gives up, and returns false, once Kafka has clearly stopped taking records. */
  default boolean sendUnlessStalled(Outgoing record) {
    send(record);
    return true;
  }
}
