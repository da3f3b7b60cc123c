package io.lakeferry.common.parquet;

import io.lakeferry.common.model.LakeType;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** This encoder holds a page's text, binary or fixed-width values in their plain form. */
final class PageBytes extends PageValueEncoder {
  private final PageBuffer plain = new PageBuffer();
  private final ByteBounds bounds;

  /** Where the first value that has no id yet begins. */
  private int withoutId;

  PageBytes(ColumnStorage storage, LakeType type, PageCompressor compressor) {
    super(storage, compressor);
    this.bounds = new ByteBounds(type);
  }

  void add(byte[] bytes, int offset, int length) {
    if (storage.width() == 0) {
      plain.writeWithLength(bytes, offset, length);
    } else {
      plain.write(bytes, offset, length);
    }
    count++;
  }

  /** The statistics of a page that has only this value, and is not held here. */
  PageStatistics statisticsOf(byte[] bytes, int offset, int length) {
    bounds.add(bytes, offset, offset + length);
    return bounds.take(0);
  }

  @Override
  int bytes() {
    return plain.size();
  }

  @Override
  boolean findIds(ColumnDictionary known, int[] ids, int from, int to) {
    int at = withoutId;
    for (int i = from; i < to; i++) {
      int end = at + Integer.BYTES + plain.intAt(at);
      ids[i] = known.idOf(plain, at, end);
      if (ids[i] == ColumnDictionary.FULL) {
        return false;
      }
      at = end;
    }
    withoutId = at;
    return true;
  }

  @Override
  PageStatistics statistics(int nulls, @Nullable ColumnDictionary used) {
    if (used != null) {
      boundDistinct(used);
    } else {
      int width = storage.width();
      for (int at = 0; at < plain.size(); ) {
        int start = width == 0 ? at + Integer.BYTES : at;
        at = start + (width == 0 ? plain.intAt(at) : width);
        bounds.add(plain.array(), start, at);
      }
    }
    return bounds.take(nulls);
  }

  /** Comparing bytes is dear, so each value is compared once. */
  private void boundDistinct(ColumnDictionary known) {
    int[] ids = scratch.ids(count);
    int[] used = scratch.zeros(known.size());
    for (int i = 0; i < count; i++) {
      used[ids[i]] = 1;
    }
    PageBuffer entries = known.entries();
    for (int id = 0, at = 0; id < known.size(); id++) {
      int end = at + Integer.BYTES + entries.intAt(at);
      if (used[id] != 0) {
        bounds.add(entries.array(), at + Integer.BYTES, end);
      }
      at = end;
    }
  }

  @Override
  ByteBuffer plain() {
    return plain.view();
  }

  @Override
  void clear() {
    plain.clear();
    count = 0;
    withoutId = 0;
  }
}
