package io.lakeferry.common.page;

import io.lakeferry.common.row.Block;
import io.lakeferry.common.row.MalformedDataException;
import io.lakeferry.common.row.RowBlock;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Turns a unit's payloads back into whole rows. */
public final class PayloadJoiner {
  private final List<Payload> unfinished = new ArrayList<>();
  private long unfinishedBytes;

  /** The rows that end in this payload, if any. */
  public Optional<RowBlock> add(Payload payload) {
    return addInAnyLayout(payload).map(Block::rows);
  }

  /** The same for a caller that can use them by column too. */
  public Optional<Block> addInAnyLayout(Payload payload) {
    if (unfinished.isEmpty() && payload.count() > 0) {
      return Optional.of(payload.open());
    }
    if (payload.byColumn()) {
      throw new MalformedDataException("the row before it has no end");
    }
    if (payload.size() == 0) {
      return Optional.empty();
    }
    unfinished.add(payload);
    unfinishedBytes += payload.size();
    if (unfinishedBytes > Payload.MAX_ROW_BYTES) {
      throw new MalformedDataException("a row is larger than " + Payload.MAX_ROW_BYTES + " bytes");
    }
    if (payload.count() == 0) {
      return Optional.empty();
    }
    ByteBuffer row = ByteBuffer.allocate((int) unfinishedBytes);
    unfinished.forEach(piece -> row.put(piece.expand()));
    unfinished.clear();
    unfinishedBytes = 0;
    return Optional.of(new RowBlock(payload.schema(), payload.count(), row.array()));
  }
}
