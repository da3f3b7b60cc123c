package io.lakeferry.sink.work;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A file lock that shows a scratch folder to be in use, and that dies with its process. */
final class FolderClaim {
  private static final Logger LOG = LoggerFactory.getLogger(FolderClaim.class);

  private final Path folder;
  private final FileChannel lock;

  FolderClaim(Path folder) throws IOException {
    this.folder = folder;
    Path draft = folder.resolve("claiming");
    lock = FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    lock.lock();
    // Others see the lock file only once it is locked.
    Files.move(draft, folder.resolve(ownLockName()));
  }

  private static String ownLockName() {
    ProcessHandle self = ProcessHandle.current();
    return self.pid()
        + "-"
        + self.info().startInstant().map(Instant::toEpochMilli).orElse(0L)
        + ".lock";
  }

  static void removeAbandoned(Path parent, String prefix) throws IOException {
    try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, prefix + "*")) {
      for (Path folder : folders) {
        try {
          if (Files.isDirectory(folder, java.nio.file.LinkOption.NOFOLLOW_LINKS)
              && isAbandoned(folder)) {
            remove(folder);
          }
        } catch (IOException | OverlappingFileLockException e) {
          LOG.debug("Leaving {}, which is someone else's", folder, e);
        }
      }
    }
  }

  private static boolean isAbandoned(Path folder) throws IOException {
    try (DirectoryStream<Path> locks = Files.newDirectoryStream(folder, "*.lock")) {
      for (Path file : locks) {
        // Closing any channel to a file drops this process's locks on it, so ours stay unopened.
        if (!file.endsWith(ownLockName())) {
          try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            return channel.tryLock() != null;
          }
        }
      }
    }
    return false;
  }

  void removeFolder() throws IOException {
    try (lock) {
      remove(folder);
    }
  }

  private static void remove(Path folder) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
      for (Path file : files) {
        Files.deleteIfExists(file);
      }
    }
    Files.deleteIfExists(folder);
  }
}
