package io.lakeferry.common.staging;

import io.lakeferry.common.page.ObjectName;
import java.io.IOException;
import java.util.Optional;

/**
 * The folder that {@code staging.bucket} names, which is also its {@code toString}. Thread-safe. An
 * {@link IOException} is an outage: the same call may work later.
 */
public interface Bucket extends AutoCloseable {
  /** Makes sure that the folder is there and may be listed. */
  void reach() throws IOException;

  /** Returns once the first bytes of the array would outlast a crash. */
  void put(ObjectName name, byte[] bytes, int length) throws IOException;

  /** An object's bytes, up to a limit. Empty only if the bucket is there and has no such object. */
  Optional<byte[]> get(ObjectName name, int mostBytes) throws IOException;

  void delete(ObjectName name) throws IOException;

  /** Deletes the objects that one pipeline wrote before a time, and nothing else. */
  void deleteBefore(String topicPrefix, long epochMillis) throws IOException;

  @Override
  void close();
}
