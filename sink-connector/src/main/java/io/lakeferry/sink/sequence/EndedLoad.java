package io.lakeferry.sink.sequence;

/**
 * A load of which everything has arrived.
 *
 * @param cut see {@link io.lakeferry.common.page.Message.ChunkRows}
 * @param backlog the transactions since its beginning
 * @param afterFork whether the table before it has transactions that the database no longer has
 */
public record EndedLoad(Load load, long rows, long cut, Backlog backlog, boolean afterFork) {}
