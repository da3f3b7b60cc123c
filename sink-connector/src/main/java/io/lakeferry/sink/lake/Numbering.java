package io.lakeferry.sink.lake;

import java.util.HexFormat;

/**
 * Gives the rows of an appended table their positions: text that is unique and sorts in the order
 * of events.
 *
 * @param era rises whenever log positions stop comparing with those before
 * @param loadedAt the log position after which the latest load's rows are placed
 * @param loaded how many numbers the loads before the next one have used
 */
public record Numbering(int era, long loadedAt, long loaded) {
  public static final Numbering START = new Numbering(0, 0, 0);

  private static final HexFormat HEX = HexFormat.of();

  /** For one of a transaction's rows, counted from 0. */
  public String ofChange(long transaction, long index) {
    return HEX.toHexDigits(era) + '-' + HEX.toHexDigits(transaction) + '-' + HEX.toHexDigits(index);
  }

  /** For the start of the next load, which is after every change of the transaction there. */
  public String ofLoadStart() {
    return ofChange(loadedAt, Long.MIN_VALUE + loaded);
  }

  /** For one of the next load's rows, counted from 0. */
  public String ofLoadedRow(long index) {
    return ofChange(loadedAt, Long.MIN_VALUE + loaded + 1 + index);
  }

  /** Whether a row with this position is older than the latest load. */
  public boolean isSuperseded(String position) {
    return position.compareTo(ofChange(loadedAt, Long.MIN_VALUE)) < 0;
  }

  public Numbering nextEra() {
    return new Numbering(era + 1, 0, loaded);
  }

  public Numbering loadingAt(long position) {
    return new Numbering(era, position, loaded);
  }

  public Numbering afterLoadOf(long rows) {
    return new Numbering(era, loadedAt, loaded + 1 + rows);
  }
}
