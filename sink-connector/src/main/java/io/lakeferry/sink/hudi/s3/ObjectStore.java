package io.lakeferry.sink.hudi.s3;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The requests that tables need of one bucket. Each is atomic, and one that fails may still have
 * taken effect, or take it later. Thread-safe.
 */
public interface ObjectStore extends AutoCloseable {
  /**
   * What a listing says of an object. A key that ends in a slash stands for a folder.
   *
   * @param tag changes with the content
   */
  record Entry(String key, long size, Instant modified, String tag) {
    boolean isFolder() {
      return key.endsWith("/");
    }
  }

  /** A whole object. */
  @SuppressWarnings("ArrayRecordComponent")
  record Content(byte[] bytes, String tag) {}

  Optional<Entry> head(String key) throws IOException;

  Optional<Content> get(String key) throws IOException;

  /** Exactly these bytes, or a {@link java.nio.file.NoSuchFileException}. */
  byte[] get(String key, long start, int length) throws IOException;

  /** The objects and folders directly within a prefix. */
  List<Entry> children(String prefix) throws IOException;

  /** The objects at any depth that are no folders, up to a number. */
  List<Entry> descendants(String prefix, int most) throws IOException;

  /** The first objects within a prefix, at any depth, whose keys come after this one. */
  List<Entry> descendantsAfter(String prefix, String after, int most) throws IOException;

  /** Visits the objects at any depth that are no folders, and holds one page of them at a time. */
  void forEachDescendant(String prefix, Consumer<Entry> visitor) throws IOException;

  void put(String key, byte[] bytes) throws IOException;

  void upload(String key, Path file) throws IOException;

  /**
   * Writes an object only if it has this tag, or if it is missing where none is given.
   *
   * @return the new tag, or nothing if the store refused
   */
  Optional<String> putIf(String key, Optional<String> tag, byte[] bytes) throws IOException;

  /** Returns false if the source is missing. */
  boolean copy(String from, String to) throws IOException;

  void delete(String key) throws IOException;

  /** Leaves an object with another tag alone, where the store can tell. */
  void deleteIf(String key, String tag) throws IOException;

  @Override
  void close();
}
