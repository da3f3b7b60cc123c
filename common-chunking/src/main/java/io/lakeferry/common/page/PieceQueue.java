package io.lakeferry.common.page;

import io.lakeferry.common.row.MalformedDataException;
import java.util.ArrayDeque;
import java.util.Queue;

/** This queue takes bytes in pieces of one size, and gives them out in pieces of another. */
final class PieceQueue {
  private final Queue<byte[]> pieces = new ArrayDeque<>();
  private int used;
  private int size;

  void add(byte[] piece) {
    pieces.add(piece);
    size += piece.length;
  }

  int size() {
    return size;
  }

  /** Lets go of each piece as it is used up, so that a row group is never held twice. */
  byte[] take(int length) {
    if (length < 0 || length > size) {
      throw new MalformedDataException("its row group ends too early");
    }
    byte[] taken = new byte[length];
    for (int done = 0; done < length; ) {
      byte[] piece = pieces.element();
      int count = Math.min(length - done, piece.length - used);
      System.arraycopy(piece, used, taken, done, count);
      done += count;
      used += count;
      if (used == piece.length) {
        pieces.remove();
        used = 0;
      }
    }
    size -= length;
    return taken;
  }
}
