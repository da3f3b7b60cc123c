package io.lakeferry.it;

import io.lakeferry.cli.lake.HudiTableReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.avro.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.hudi.common.model.FileSlice;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/** Shows a test the commits and rows of a Hudi table in a folder, as it was when it was opened. */
public final class HudiReader {
  private final HudiTableReader table;
  private final HoodieTimeline commits;

  /**
   * A completed commit.
   *
   * @param instant the time at which it began, which time travel goes by
   * @param completed the time at which it ended, which incremental queries go by
   */
  public record Commit(String instant, String completed, boolean compaction) {}

  private HudiReader(HudiTableReader table) {
    this.table = table;
    this.commits = table.metaClient().getCommitsTimeline().filterCompletedInstants();
  }

  /** Empty unless the folder holds a table with a commit. */
  public static Optional<HudiReader> open(Path folder) {
    return HudiTableReader.open("file:" + folder.toAbsolutePath(), new Configuration(false))
        .map(HudiReader::new);
  }

  /** The commits that are not archived, oldest first. */
  public List<Commit> commits() {
    boolean hasLogs =
        table.metaClient().getCommitActionType().equals(HoodieTimeline.DELTA_COMMIT_ACTION);
    return commits
        .getInstantsAsStream()
        .map(
            instant ->
                new Commit(
                    instant.requestedTime(),
                    instant.getCompletionTime(),
                    hasLogs && instant.getAction().equals(HoodieTimeline.COMMIT_ACTION)))
        .toList();
  }

  public String latestInstant() {
    return table.latestInstant();
  }

  public Optional<String> extraMetadata(String key) {
    return table.extraMetadata(key);
  }

  /** The rows that the commits say they wrote, counting those that were replaced later. */
  public long writtenRows() {
    return commits
        .getInstantsAsStream()
        .mapToLong(instant -> table.metadata(instant).fetchTotalRecordsWritten())
        .sum();
  }

  /** The rows that the commits say they inserted, less those that they say they deleted. */
  public long liveRows() {
    return commits
        .getInstantsAsStream()
        .map(table::metadata)
        .filter(commit -> !commit.getCompacted())
        .flatMap(commit -> commit.getWriteStats().stream())
        .mapToLong(file -> file.getNumInserts() - file.getNumDeletes())
        .sum();
  }

  /** The log files that a snapshot query has to merge. */
  public long logFiles() {
    return table.slices(latestInstant()).stream().flatMap(FileSlice::getLogFiles).count();
  }

  /** The latest commit's columns, without Hudi's own. */
  public List<String> columns() {
    return table.schema(latestInstant()).getFields().stream()
        .map(Schema.Field::name)
        .filter(name -> !HoodieRecord.HOODIE_META_COLUMNS.contains(name))
        .toList();
  }

  /** Hands over these columns of each row that the table had at an instant, as JDBC has them. */
  public void scan(String instant, List<String> columns, Consumer<List<Object>> reader) {
    Schema stored = table.schema(instant);
    List<Schema> types = columns.stream().map(name -> stored.getField(name).schema()).toList();
    table.scan(
        table.slices(instant),
        instant,
        columns,
        row -> {
          List<Object> plain = new ArrayList<>(row.size());
          for (int i = 0; i < row.size(); i++) {
            plain.add(AvroValues.plain(types.get(i), row.get(i)));
          }
          reader.accept(plain);
        });
  }
}
