package io.lakeferry.source.load;

/** Ends a chunk's query because it has filled the last page that {@code yield.limit} allows. */
final class PageLimitException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  PageLimitException() {
    super("The last page is sent", null, false, false);
  }
}
