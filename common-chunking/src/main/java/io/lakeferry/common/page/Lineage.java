package io.lakeferry.common.page;

/**
 * Says which copies of a table a message from the log continues. Ids only ever rise.
 *
 * @param epoch log positions compare only within one epoch
 * @param base the load since which every transaction was sent; an older copy cannot follow
 * @param load the table's latest load, finished or not; 0 while the source prepares the next
 */
public record Lineage(long epoch, long base, long load) {
  /** An id's low bits count within a run of the source, and the others name that run. */
  public static final int COUNT_BITS = 20;

  public static boolean ofOneRun(long id, long other) {
    return id >>> COUNT_BITS == other >>> COUNT_BITS;
  }

  /** Whether it belongs to snapshot or cursor passes, whose positions are their load ids. */
  public boolean isOfPasses() {
    return epoch == 0;
  }

  /** Whether its load is a cursor pass that continues an earlier one. */
  public boolean isIncrement() {
    return isOfPasses() && base < load;
  }
}
