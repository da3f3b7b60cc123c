package io.lakeferry.sink.lake;

import java.util.Set;

/** A lake on a test's clock that tells what its one table costs. Files go by any unique name. */
public interface MeteredLake {
  LakeFixture fixture();

  /** Runs on this thread whatever the writer has handed to the background. */
  void runBackground();

  /** The writer's requests so far, as an object store would count them: listings by the page. */
  long requests();

  /** The size of what a reader must fetch to learn the table's versions. Asked at every commit. */
  long metadataBytes();

  /** The versions that stay for being the newest, which leaves out those that only a tag keeps. */
  int newestVersions();

  /** Every file that versions are made of, whether or not one still refers to it. */
  Set<String> storedFiles();

  /** The stored files that a query of the current version reads. */
  Set<String> currentFiles();

  /** The stored files that any version which can still be queried refers to. */
  Set<String> retainedFiles();
}
