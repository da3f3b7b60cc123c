package io.lakeferry.sink.iceberg;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.jspecify.annotations.Nullable;

/** How an edit's version differs from the one that it began with. */
final class Draft {
  enum Kind {
    /** The table did not exist, and the edit began with metadata that only the catalog has seen. */
    CREATE,
    REPLACE,
    CHANGE
  }

  private final Kind kind;
  private final StagedTable start;
  private final Map<LiveFile, DataFile> added = new LinkedHashMap<>();
  private final Set<LiveFile> deletedFrom = new LinkedHashSet<>();
  private volatile Layout layout;
  private @Nullable String note;
  private boolean dropsOldRows;

  Draft(Kind kind, StagedTable start, Layout layout) {
    this.kind = kind;
    this.start = start;
    this.layout = layout;
    this.dropsOldRows = kind != Kind.CHANGE;
    this.note =
        kind == Kind.CHANGE ? start.current().properties().get(MirrorProperties.NOTE) : null;
  }

  Kind kind() {
    return kind;
  }

  StagedTable start() {
    return start;
  }

  Layout layout() {
    return layout;
  }

  void setLayout(Layout layout) {
    this.layout = layout;
  }

  Optional<String> note() {
    return Optional.ofNullable(note);
  }

  void setNote(String note) {
    this.note = note;
  }

  void add(LiveFile file, DataFile withAllMetrics) {
    added.put(file, withAllMetrics);
  }

  boolean adds(LiveFile file) {
    return added.containsKey(file);
  }

  void deleteFrom(LiveFile file) {
    deletedFrom.add(file);
  }

  /** Takes back a file if this edit wrote it, and returns whether it did. */
  boolean withdraw(LiveFile file) {
    boolean ours = added.remove(file) != null;
    if (ours) {
      deletedFrom.remove(file);
    }
    return ours;
  }

  void dropAllRows() {
    dropsOldRows = true;
    added.clear();
    deletedFrom.clear();
  }

  boolean dropsOldRows() {
    return dropsOldRows;
  }

  boolean changesRows() {
    return dropsOldRows || !added.isEmpty() || !deletedFrom.isEmpty();
  }

  Collection<DataFile> addedFiles() {
    return added.values();
  }

  /** The files, old or new, that have lost some of their rows but not all. */
  List<LiveFile> thinnedFiles() {
    return deletedFrom.stream().filter(file -> file.liveRows() > 0).toList();
  }

  /** The files from before the edit that have lost some or all of their rows. */
  List<LiveFile> touchedOldFiles() {
    return deletedFrom.stream().filter(file -> !added.containsKey(file)).toList();
  }
}
