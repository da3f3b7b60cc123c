package io.lakeferry.sink.hudi.timeline;

import io.lakeferry.sink.work.TableLock;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;

/** A table on a local or mounted file system, changed by renames under the system's file lock. */
public final class LocalStore implements Store {
  private static final Duration LOCK_PATIENCE = Duration.ofSeconds(30);
  private static final int BUFFER_BYTES = 64 << 10;

  private final Path root;
  private final Path own;
  private final Path unborn;
  // Where the table lies for the moment in which another takes its place.
  private final Path former;
  private final Duration lockPatience;
  private final Staging staging;

  /** This touches no file. */
  public LocalStore(Path root) {
    this(root, LOCK_PATIENCE);
  }

  LocalStore(Path root, Duration lockPatience) {
    this.root = root;
    this.own = Store.ownFolder(root);
    this.unborn = Store.unbornFolder(root);
    this.former = own.resolve("old-table");
    this.lockPatience = lockPatience;
    this.staging = new Staging(own);
  }

  @Override
  public Path root() {
    return root;
  }

  @Override
  public String url(Path path) {
    return "file:" + path;
  }

  @Override
  public void serve(Configuration hadoop) {
    hadoop.set("fs.file.impl", SyncedFileSystem.class.getName());
    // Hadoop's cache is keyed by scheme alone, and other connectors share it.
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    hadoop.setBoolean("fs.hoodie-file.impl.disable.cache", true);
  }

  @Override
  public List<String> names(Path folder) throws IOException {
    return Disk.names(folder);
  }

  @Override
  public List<Path> filesUnder(Path folder, Predicate<String> enters) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String name : names(folder)) {
      Path path = folder.resolve(name);
      if (enters.test(name) && Files.isDirectory(path)) {
        files.addAll(filesUnder(path, enters));
      } else {
        files.add(path);
      }
    }
    return files;
  }

  @Override
  public boolean isFile(Path path) {
    return Files.exists(path) && !Files.isDirectory(path);
  }

  @Override
  public boolean isFilled(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      return false;
    }
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
      return entries.iterator().hasNext();
    }
  }

  @Override
  public long size(Path file) throws IOException {
    return Files.size(file);
  }

  @Override
  public Instant modified(Path file) throws IOException {
    return Files.getLastModifiedTime(file).toInstant();
  }

  @Override
  public byte[] read(Path file) throws IOException {
    return Files.readAllBytes(file);
  }

  @Override
  public SeekableByteChannel open(Path file) throws IOException {
    return FileChannel.open(file);
  }

  @Override
  public Path newStagingFolder() throws IOException {
    return staging.create();
  }

  @Override
  public OutputStream create(Path staged) throws IOException {
    return new BufferedOutputStream(
        Files.newOutputStream(staged, StandardOpenOption.CREATE_NEW), BUFFER_BYTES);
  }

  @Override
  public void finish(Path staged) throws IOException {
    try (FileChannel channel = FileChannel.open(staged, StandardOpenOption.WRITE)) {
      channel.force(true);
    }
  }

  @Override
  public void discard(Path stagingFolder) {
    staging.discard(stagingFolder);
  }

  @Override
  public void sweep() throws IOException {
    staging.sweep();
  }

  @Override
  public <T> T look(Work<T> work) throws IOException {
    T seen = work.run();
    // A table that is being exchanged, or whose writer died at that, only seems to be missing.
    return Files.exists(former) ? change(work, () -> {}) : seen;
  }

  @Override
  public <T> T change(Work<T> work, Runnable undone) throws IOException {
    Disk.createFolder(own);
    TableLock lock = TableLock.acquire(own, lockPatience);
    try (lock) {
      settleExchange();
      return work.run();
    }
  }

  @Override
  public void publish(Path file, byte[] content) throws IOException {
    Files.createDirectories(Disk.parent(file));
    Disk.publish(own.resolve("draft"), file, content);
  }

  @Override
  public void touch(Path file) throws IOException {
    Files.write(file, new byte[0]);
  }

  @Override
  public void move(Path staged, Path target) throws IOException {
    Files.move(staged, target, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void delete(Path file) throws IOException {
    Disk.delete(file);
  }

  @Override
  public void prune(Path folder, String marker) throws IOException {
    Path left = folder;
    while (!left.equals(root) && names(left).stream().allMatch(marker::equals)) {
      Files.deleteIfExists(left.resolve(marker));
      Files.deleteIfExists(left);
      left = Disk.parent(left);
    }
    Disk.sync(left);
  }

  @Override
  public void sync(Path folder) throws IOException {
    Disk.sync(folder);
  }

  @Override
  public void install(Work<?> build, Path properties) throws IOException {
    try {
      build.run();
      if (isFilled(root)) {
        Files.move(root, former, StandardCopyOption.ATOMIC_MOVE);
      }
      Files.move(unborn, root, StandardCopyOption.ATOMIC_MOVE);
      Disk.sync(Disk.parent(root));
      Disk.sync(own);
    } finally {
      settleExchange();
    }
  }

  /** Finishes or takes back an exchange of the table. */
  private void settleExchange() throws IOException {
    if (Files.exists(former, LinkOption.NOFOLLOW_LINKS)) {
      if (!Files.exists(TableFolder.propertiesOf(root))) {
        Files.move(former, root, StandardCopyOption.ATOMIC_MOVE);
      }
      Disk.sync(Disk.parent(root));
      // Half of it must never be taken for the whole.
      Disk.deleteTree(unborn);
      if (Files.exists(former, LinkOption.NOFOLLOW_LINKS)) {
        Files.move(former, unborn, StandardCopyOption.ATOMIC_MOVE);
        Disk.sync(own);
      }
    }
    Disk.deleteTree(unborn);
  }

  @Override
  public void close() {
    staging.discardAll();
  }
}
