package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.lake.LakeFixture;
import io.lakeferry.sink.lake.MeteredLake;
import java.io.File;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.util.SnapshotUtil;

/** An Iceberg table in a SQLite catalog, with all its background work on the test's thread. */
final class MeteredIceberg implements MeteredLake {
  private final AtomicLong requests = new AtomicLong();
  private final IcebergFixture lake;
  private final HeldExecutor compactions;
  private final HeldExecutor cleaning;
  private final Queue<String> metadataFiles = new ConcurrentLinkedQueue<>();

  MeteredIceberg(Path folder, InstantSource clock) {
    lake = new IcebergFixture(folder, 2).clock(clock);
    compactions = lake.holdCompactions();
    cleaning = lake.holdCleaning();
    lake.watch(
        (method, location) -> {
          requests.incrementAndGet();
          if (method.equals("PUT") && location.endsWith(".metadata.json")) {
            metadataFiles.add(location);
          }
        });
  }

  @Override
  public LakeFixture fixture() {
    return lake;
  }

  @Override
  public void runBackground() {
    compactions.runAll();
    cleaning.runAll();
  }

  @Override
  public long requests() {
    return requests.get();
  }

  /** The largest that was written since the last call. */
  @Override
  public long metadataBytes() {
    long largest =
        metadataFiles.stream()
            .mapToLong(file -> new File(file.substring("file://".length())).length())
            .max()
            .orElse(0);
    metadataFiles.clear();
    return largest;
  }

  @Override
  public int newestVersions() {
    return SnapshotUtil.currentAncestorIds(lake.iceberg()).size();
  }

  @Override
  public Set<String> storedFiles() {
    return new TableFiles(lake).ofVersions();
  }

  @Override
  public Set<String> currentFiles() {
    return new TableFiles(lake).of(List.of(lake.iceberg().currentSnapshot()));
  }

  @Override
  public Set<String> retainedFiles() {
    return new TableFiles(lake).of(lake.iceberg().snapshots());
  }
}
