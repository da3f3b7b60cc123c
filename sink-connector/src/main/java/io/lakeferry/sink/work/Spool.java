package io.lakeferry.sink.work;

import io.lakeferry.common.staging.Bucket;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Keeps a task's pages until they are written: in memory up to a budget, and then in files. */
public final class Spool {
  private final WorkDir dir;
  private final StagedPages staged;
  private final AtomicLong memoryLeft;

  public Spool(WorkDir dir, long memoryBytes) {
    this(dir, memoryBytes, Optional.empty());
  }

  public Spool(WorkDir dir, long memoryBytes, Optional<Bucket> staging) {
    this.staged = new StagedPages(staging);
    this.dir = dir;
    this.memoryLeft = new AtomicLong(memoryBytes);
  }

  public PageLog newLog() {
    return new PageLog(this, dir);
  }

  StagedPages staged() {
    return staged;
  }

  boolean takeMemory(long bytes) {
    if (memoryLeft.addAndGet(-bytes) >= 0) {
      return true;
    }
    returnMemory(bytes);
    return false;
  }

  void returnMemory(long bytes) {
    memoryLeft.addAndGet(bytes);
  }
}
