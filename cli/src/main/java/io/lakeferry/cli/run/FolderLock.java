package io.lakeferry.cli.run;

import io.lakeferry.cli.config.StateFolder;
import io.lakeferry.cli.servers.Folders;
import io.lakeferry.cli.servers.ServerException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;

/** One run's hold on a state folder. The kernel lets go of it however the run ends. */
final class FolderLock implements AutoCloseable {
  private final StateFolder state;
  private final FileChannel channel;

  FolderLock(StateFolder state) {
    this.state = state;
    Folders.create(state.path());
    try {
      channel =
          FileChannel.open(state.lockFile(), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (channel.tryLock() == null) {
        channel.close();
        throw new ServerException(
            "Another run is using %s. Stop it, or choose another folder with --dir."
                .formatted(state.path()));
      }
    } catch (IOException e) {
      throw new ServerException("Cannot lock " + state.lockFile() + ": " + e, e);
    }
  }

  /** They hold rows, so only their owner may look inside. */
  void prepareFolders() {
    for (Path folder : List.of(state.kafka(), state.work(), state.logs())) {
      try {
        Files.createDirectories(
            folder,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      } catch (IOException e) {
        throw new ServerException("Cannot create the folder " + folder + ": " + e, e);
      }
    }
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
