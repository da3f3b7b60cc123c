package io.lakeferry.common.parquet;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * This encoder keeps a column's values until the page ends, and then chooses between their plain
 * form and a dictionary. Looking at a page of one column at a time keeps its dictionary in the
 * processor's cache, where a row at a time does not. Its subclasses hold numbers and bytes.
 */
abstract class PageValueEncoder {
  /** If so many values at a chunk's start all differ, a dictionary is not worth trying further. */
  private static final int TRIAL_VALUES = 4096;

  /** The bytes are valid until any column ends its next page. */
  record EncodedValues(ByteBuffer bytes, ParquetPage.Content content, PageStatistics statistics) {}

  final ColumnStorage storage;
  final EncodingBuffers scratch;
  int count;
  private final PageCompressor compressor;
  private final boolean usesDictionary;

  /** Null once the chunk has had a plain page, after which readers expect no other. */
  private @Nullable ColumnDictionary dictionary;

  private @Nullable PageBuffer usedEntries;
  private int usedEntryCount;
  private int usedEntryBytes;

  PageValueEncoder(ColumnStorage storage, PageCompressor compressor) {
    this.storage = storage;
    this.compressor = compressor;
    this.scratch = compressor.scratch;
    this.usesDictionary =
        switch (storage.primitive()) {
          case BOOLEAN, FIXED_LEN_BYTE_ARRAY -> false;
          // A page cannot end inside a list, so nothing would keep a huge element out of the
          // dictionary.
          case BINARY -> !storage.repeated();
          case INT32, INT64, FLOAT, DOUBLE -> true;
        };
    this.dictionary = usesDictionary ? new ColumnDictionary(compressor) : null;
  }

  /** The size of the page's values in their plain form. */
  abstract int bytes();

  /**
   * Gives the values from one index up to another their ids, or returns false if there is no room.
   */
  abstract boolean findIds(ColumnDictionary known, int[] ids, int from, int to);

  /** Returns the page's statistics. The dictionary is there if the page uses it. */
  abstract PageStatistics statistics(int nulls, @Nullable ColumnDictionary used);

  abstract ByteBuffer plain();

  abstract void clear();

  /** Makes the rest of the chunk plain. */
  final void leaveDictionary() {
    dictionary = null;
  }

  /** Encodes the page's values. The caller uses the result, and then calls {@link #clear}. */
  EncodedValues endPage(int nulls) {
    if (dictionary != null && findAllIds(dictionary) && packIds(dictionary)) {
      return new EncodedValues(
          scratch.bytes.view(), ParquetPage.Content.IDS, statistics(nulls, dictionary));
    }
    leaveDictionary();
    return new EncodedValues(plain(), ParquetPage.Content.PLAIN, statistics(nulls, null));
  }

  /**
   * The same for a page that repeats its one value. Null, with nothing done, without a dictionary.
   */
  final @Nullable EncodedValues endPageOfCopies(int copies) {
    if (dictionary == null || !findAllIds(dictionary)) {
      return null;
    }
    HybridEncoder encoder = beginIds(dictionary);
    encoder.addRun(scratch.ids(1)[0], copies);
    encoder.finish();
    keepEntries(dictionary);
    return new EncodedValues(scratch.bytes.view(), ParquetPage.Content.IDS, statistics(0, null));
  }

  private boolean findAllIds(ColumnDictionary known) {
    int[] ids = scratch.ids(count);
    int trial = usedEntries == null && count > TRIAL_VALUES ? TRIAL_VALUES : 0;
    if (trial > 0 && (!findIds(known, ids, 0, trial) || known.size() == trial)) {
      return false;
    }
    return findIds(known, ids, trial, count);
  }

  /** False if the chunk's first page shows that a dictionary would save nothing. */
  private boolean packIds(ColumnDictionary known) {
    HybridEncoder encoder = beginIds(known);
    encoder.addAll(scratch.ids(count), count);
    encoder.finish();
    if (usedEntries == null && scratch.bytes.size() + known.entries().size() >= bytes()) {
      return false;
    }
    keepEntries(known);
    return true;
  }

  private HybridEncoder beginIds(ColumnDictionary known) {
    int width = HybridEncoder.widthOf(Math.max(0, known.size() - 1));
    scratch.bytes.clear();
    scratch.bytes.writeByte(width);
    return new HybridEncoder(scratch.bytes, width);
  }

  private void keepEntries(ColumnDictionary known) {
    usedEntries = known.entries();
    usedEntryCount = known.size();
    usedEntryBytes = usedEntries.size();
  }

  /** The dictionary that the chunk's pages use, if any does. The next page begins a new chunk. */
  final @Nullable ParquetPage endChunk() {
    PageBuffer entries = usedEntries;
    int entryCount = usedEntryCount;
    usedEntries = null;
    usedEntryCount = 0;
    dictionary = usesDictionary ? new ColumnDictionary(compressor) : null;
    if (entries == null) {
      return null;
    }
    entries.truncate(usedEntryBytes);
    return compressor.page(
        ParquetPage.Content.DICTIONARY,
        entryCount,
        0,
        PageStatistics.NONE,
        List.of(entries.view()));
  }
}
