package io.lakeferry.sink.iceberg.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.ResolvingFileIO;

/**
 * The default {@code io-impl}. It writes local files itself, because Hadoop leaves a checksum file
 * beside each, runs {@code chmod} for each, and never syncs them. Other locations go to Iceberg.
 */
public final class LakeFileIO extends ResolvingFileIO {
  private static final long serialVersionUID = 1L;

  /** Iceberg calls this by reflection. */
  public LakeFileIO() {}

  @Override
  public InputFile newInputFile(String location) {
    Optional<LocalFile> local = LocalFile.at(location);
    return local.isPresent() ? local.get() : super.newInputFile(location);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    Optional<LocalFile> local = LocalFile.at(location);
    return local.isPresent() ? local.get() : super.newInputFile(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    Optional<LocalFile> local = LocalFile.at(location);
    return local.isPresent() ? local.get() : super.newOutputFile(location);
  }

  /** A local prefix must be a folder. */
  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    Optional<LocalFile> local = LocalFile.at(prefix);
    return local.isPresent() ? local.get().filesBelow() : super.listPrefix(prefix);
  }

  @Override
  public void deleteFile(String location) {
    LocalFile.at(location).ifPresentOrElse(LocalFile::delete, () -> super.deleteFile(location));
  }

  @Override
  public void deleteFiles(Iterable<String> locations) {
    List<String> remote = new ArrayList<>();
    for (String location : locations) {
      LocalFile.at(location).ifPresentOrElse(LocalFile::delete, () -> remote.add(location));
    }
    super.deleteFiles(remote);
  }
}
