package io.lakeferry.sink.hudi.timeline;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** File operations that outlast a power cut. */
final class Disk {
  private Disk() {}

  /** The names in a folder; none if it is missing. */
  static List<String> names(Path folder) throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      entries.forEach(entry -> names.add(entry.getFileName().toString()));
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (DirectoryIteratorException e) {
      throw new IOException(e.getMessage(), e);
    }
    return names;
  }

  static Path parent(Path path) {
    return requireNonNull(path.getParent());
  }

  static void createFolder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      createFolder(parent(folder));
      Files.createDirectories(folder);
      sync(parent(folder));
    }
  }

  static void sync(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  /** Makes a file appear whole or not at all, by way of a draft on the same file system. */
  static void publish(Path draft, Path target, byte[] content) throws IOException {
    try (OutputStream out = new SyncedOutput(draft)) {
      out.write(content);
    }
    deleteChecksum(target);
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    sync(parent(target));
  }

  static void delete(Path file) throws IOException {
    deleteChecksum(file);
    Files.deleteIfExists(file);
  }

  /** Other engines leave these, and would hold a new file of the same name to the old sum. */
  static void deleteChecksum(Path file) throws IOException {
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
  }

  static void deleteTree(Path path) throws IOException {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      for (String name : names(path)) {
        deleteTree(path.resolve(name));
      }
    }
    Files.deleteIfExists(path);
  }
}
