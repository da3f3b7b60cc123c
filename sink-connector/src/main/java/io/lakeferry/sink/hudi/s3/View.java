package io.lakeferry.sink.hudi.s3;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A bucket's objects as they will be once some changes are made. */
record View(ObjectStore objects, Path unborn, Changes changes) {
  Optional<ObjectStore.Entry> file(Path path) throws IOException {
    Optional<Changes.Change> change = changes.at(path);
    return change.isPresent() ? asFile(S3Paths.key(path), change.get()) : stored(path);
  }

  Optional<ObjectStore.Entry> stored(Path path) throws IOException {
    String key = S3Paths.key(path);
    return key.isEmpty() || path.startsWith(unborn) ? Optional.empty() : objects.head(key);
  }

  ObjectStore.Entry require(Path path) throws IOException {
    return file(path).orElseThrow(() -> missing(path));
  }

  private static Optional<ObjectStore.Entry> asFile(String key, Changes.Change change) {
    if (change instanceof Changes.Written written) {
      return Optional.of(new ObjectStore.Entry(key, written.content().size(), Instant.now(), ""));
    }
    return change instanceof Changes.Moved moved
        ? Optional.of(new ObjectStore.Entry(key, moved.size(), Instant.now(), ""))
        : Optional.empty();
  }

  /** The files and folders directly within a folder. */
  List<ObjectStore.Entry> children(Path folder) throws IOException {
    String prefix = S3Paths.prefix(folder);
    Map<String, ObjectStore.Entry> entries = new TreeMap<>();
    if (!folder.startsWith(unborn)) {
      objects.children(prefix).forEach(entry -> entries.put(entry.key(), entry));
    }
    changes
        .within(folder)
        .forEach(
            (key, change) -> {
              String whole = change instanceof Changes.Folder ? key + "/" : key;
              int slash = whole.indexOf('/', prefix.length());
              if (slash < 0) {
                entries.compute(key, (any, old) -> asFile(key, change).orElse(null));
              } else if (!(change instanceof Changes.Deleted)) {
                String child = whole.substring(0, slash + 1);
                entries.put(child, new ObjectStore.Entry(child, 0, Instant.EPOCH, ""));
              }
            });
    return List.copyOf(entries.values());
  }

  /** The files at any depth: all of them, or at least as many as are asked for. */
  List<ObjectStore.Entry> descendants(Path folder, int enough) throws IOException {
    Map<String, Changes.Change> changed = changes.within(folder);
    Map<String, ObjectStore.Entry> entries = new TreeMap<>();
    if (!folder.startsWith(unborn)) {
      int most = (int) Math.min(Integer.MAX_VALUE, (long) enough + changed.size());
      objects
          .descendants(S3Paths.prefix(folder), most)
          .forEach(entry -> entries.put(entry.key(), entry));
    }
    changed.forEach(
        (key, change) -> entries.compute(key, (any, old) -> asFile(key, change).orElse(null)));
    return List.copyOf(entries.values());
  }

  void forEachDescendant(Path folder, Consumer<ObjectStore.Entry> visitor) throws IOException {
    Map<String, Changes.Change> changed = changes.within(folder);
    if (!folder.startsWith(unborn)) {
      objects.forEachDescendant(
          S3Paths.prefix(folder),
          entry -> {
            if (!changed.containsKey(entry.key())) {
              visitor.accept(entry);
            }
          });
    }
    changed.forEach((key, change) -> asFile(key, change).ifPresent(visitor));
  }

  boolean isFolder(Path path) throws IOException {
    return changes.at(path).filter(Changes.Folder.class::isInstance).isPresent()
        || !descendants(path, 1).isEmpty();
  }

  byte[] read(Path file) throws IOException {
    if (changes.at(file).orElse(null) instanceof Changes.Written written) {
      return Files.readAllBytes(written.content().whole());
    }
    return objects.get(S3Paths.key(source(file))).orElseThrow(() -> missing(file)).bytes();
  }

  SeekableByteChannel open(Path file) throws IOException {
    if (changes.at(file).orElse(null) instanceof Changes.Written written) {
      return FileChannel.open(written.content().whole());
    }
    return new RangeChannel(objects, S3Paths.key(source(file)), require(file).size());
  }

  private Path source(Path file) throws IOException {
    Optional<Changes.Change> change = changes.at(file);
    if (change.isEmpty()) {
      return file;
    }
    if (change.get() instanceof Changes.Moved moved) {
      return moved.source();
    }
    throw missing(file);
  }

  private static NoSuchFileException missing(Path path) {
    return new NoSuchFileException(S3Paths.url(path));
  }
}
