package io.lakeferry.sink.lake;

import io.lakeferry.common.batch.ColumnBatch;
import io.lakeferry.common.model.Column;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.model.TableSchema;
import io.lakeferry.sink.work.WorkDir;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A lake of some format in a temporary folder, with one table under test. */
public abstract class LakeFixture implements AutoCloseable {
  public static final LakeName NAME = new LakeName(List.of("public"), "t");

  private final List<Runnable> cleanups = new ArrayList<>();
  private final Path folder;
  private long position;
  private WorkDir workDir;

  protected LakeFixture(Path folder) {
    this.folder = folder;
  }

  protected abstract Lake openLake(Map<String, String> settings, WorkDir workDir);

  /** The rows by the format's own reader, in the form of {@link TestRows#row}. */
  public abstract List<List<Object>> rows();

  public abstract List<Column> columns();

  /** How many versions a reader can see: none if there is no table. */
  public abstract int versions();

  /** The files that hold rows or deletes, whether or not the table refers to them. */
  public abstract List<Path> storedFiles();

  /** A writer that shares nothing but the lake with earlier ones, as after a restart. */
  public Lake lake(Map<String, String> settings) {
    workDir = new WorkDir(workFolder(), 1L << 40);
    Lake lake = openLake(settings, workDir);
    cleanups.add(lake::close);
    cleanups.add(workDir::close);
    return lake;
  }

  public static List<Path> indexFilesUnder(Path folder) {
    return filesUnder(folder).stream()
        .filter(file -> file.getFileName().toString().startsWith("index"))
        .toList();
  }

  /** That of the latest writer. */
  public WorkDir workDir() {
    return workDir;
  }

  public LakeTable table(Map<String, String> settings) {
    return lake(settings).table(NAME, new TableId("public", "t"));
  }

  public LakeTable table() {
    return table(Map.of());
  }

  public Path workFolder() {
    return folder.resolve("work");
  }

  public void load(LakeTable table, TableSchema schema, List<Object[]> rows) {
    try (TableEdit edit = table.replace(schema)) {
      try (Appender appender = edit.appender()) {
        TestRows.forEachPage(schema, rows, appender);
      }
      commit(table, edit);
    }
  }

  public static void append(TableEdit edit, ColumnBatch rows) {
    try (Appender appender = edit.appender()) {
      appender.append(rows);
    }
  }

  public void merge(LakeTable table, NetChanges changes) {
    try (TableEdit edit = table.change()) {
      edit.merge(changes);
      commit(table, edit);
    }
  }

  public void commit(LakeTable table, TableEdit edit) {
    edit.commit(table.read(), TestRows.progress(++position));
  }

  public static List<Path> filesUnder(Path folder) {
    try (Stream<Path> all = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
      return all.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    cleanups.forEach(Runnable::run);
  }
}
