package io.lakeferry.sink.record;

/** One record cannot become a change. The message is a clause that says why. */
final class BadRecordException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BadRecordException(String fault) {
    super(fault);
  }

  BadRecordException(String fault, Throwable cause) {
    super(fault, cause);
  }
}
