package io.lakeferry.common.staging;

import static java.util.Objects.requireNonNull;

import io.lakeferry.common.page.ObjectName;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Optional;

/** A folder that every worker has mounted. No link beneath it is followed. */
record FolderBucket(Path root) implements Bucket {
  @Override
  public void reach() throws IOException {
    create(root);
    if (!Files.isReadable(root)) {
      throw new AccessDeniedException(root.toString());
    }
  }

  /** A crash may leave part of a file, which nothing refers to and which expires like any other. */
  @Override
  public void put(ObjectName name, byte[] bytes, int length) throws IOException {
    Path file = root.resolve(name.path());
    Path folder = requireNonNull(file.getParent());
    create(folder);
    if (Files.isSymbolicLink(folder)) {
      throw new IOException(folder + " is a link, and must be a folder");
    }
    try (FileOutputStream out = new FileOutputStream(file.toFile())) {
      out.write(bytes, 0, length);
      out.getFD().sync();
    } catch (IOException e) {
      Files.deleteIfExists(file); // Attempt after attempt would fill a disk that is short of room.
      throw e;
    }
    sync(folder);
  }

  private static void create(Path folder) throws IOException {
    Path parent = folder.getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      create(parent);
      Files.createDirectories(folder);
      sync(parent);
    }
  }

  private static void sync(Path folder) throws IOException {
    try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  @Override
  public Optional<byte[]> get(ObjectName name, int mostBytes) throws IOException {
    Path file = root.resolve(name.path());
    try {
      if (!kindOf(requireNonNull(file.getParent())).isDirectory()
          || !kindOf(file).isRegularFile()) {
        return Optional.empty();
      }
      try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
        return Optional.of(in.readNBytes(mostBytes));
      }
    } catch (NoSuchFileException e) {
      if (!Files.isDirectory(root)) {
        throw new IOException("The folder " + root + " is not there", e);
      }
      return Optional.empty();
    }
  }

  private static BasicFileAttributes kindOf(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
  }

  @Override
  public void delete(ObjectName name) throws IOException {
    Files.deleteIfExists(root.resolve(name.path()));
  }

  @Override
  public void deleteBefore(String topicPrefix, long epochMillis) throws IOException {
    String folder = ObjectName.folderOf(topicPrefix);
    if (!Files.isDirectory(root.resolve(folder), LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    try (DirectoryStream<Path> files = Files.newDirectoryStream(root.resolve(folder))) {
      for (Path file : files) {
        Optional<ObjectName> name = ObjectName.parse(folder + "/" + file.getFileName());
        if (name.isPresent() && name.get().writtenAt() < epochMillis) {
          delete(name.get());
        }
      }
    } catch (DirectoryIteratorException e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() {}

  @Override
  public String toString() {
    return "file://" + root;
  }
}
