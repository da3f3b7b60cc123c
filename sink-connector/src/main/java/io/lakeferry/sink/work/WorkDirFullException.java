package io.lakeferry.sink.work;

import org.jspecify.annotations.Nullable;

/** The scratch folder has no more room. */
public class WorkDirFullException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  WorkDirFullException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
