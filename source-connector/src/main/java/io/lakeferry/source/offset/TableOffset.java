package io.lakeferry.source.offset;

import io.lakeferry.common.model.TableId;

/**
 * One table's part of the stream's offset.
 *
 * @param flowing whether every transaction since load {@code base} has been sent
 * @param asked whether the user asked for the load that is due or under way
 * @param prev the position of the last transaction that was sent
 * @param baseline the id of the table's {@link Baseline}, or 0 before its first load
 * @param refreshed see {@link io.lakeferry.common.page.Purpose}
 */
public record TableOffset(
    TableId id,
    Phase phase,
    boolean flowing,
    boolean asked,
    long base,
    long load,
    long prev,
    long baseline,
    long refreshed) {

  /** Where a table is in its life. */
  public enum Phase {
    /** A load is due. */
    WAITING,
    LOADING,
    STREAMING,
    SET_ASIDE
  }
}
