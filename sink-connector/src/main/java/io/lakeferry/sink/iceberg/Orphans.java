package io.lakeferry.sink.iceberg;

import io.lakeferry.sink.lake.LakeName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes the files of our own ended edits that no snapshot refers to. */
final class Orphans {
  private static final Logger LOG = LoggerFactory.getLogger(Orphans.class);
  private static final Duration LONGEST_INTERVAL = Duration.ofHours(1);

  private final LakeName name;
  private final UpkeepContext context;
  private List<String> lastWriters = List.of();
  private long lastRunAt;

  Orphans(LakeName name, UpkeepContext context) {
    this.name = name;
    this.context = context;
  }

  /** Looks now and then, and as soon as a new writer has ended the edits of the one before. */
  void removeIfDue(UpkeepCommit commit, StagedTable table) {
    List<String> writers = EditLedger.lastWriters(table.current());
    long now = context.now();
    if (writers.equals(lastWriters) && now - lastRunAt < context.paceMs(LONGEST_INTERVAL)) {
      return;
    }
    lastWriters = writers;
    lastRunAt = now;
    // The table may have had snapshots expired, and their manifests deleted, since it was loaded.
    commit.load().ifPresent(this::remove);
  }

  /** One version says both that an edit has ended and that it has not brought its files in. */
  private void remove(StagedTable table) {
    TableMetadata metadata = table.current();
    if (!(table.io() instanceof SupportsPrefixOperations storage)) {
      return;
    }
    String place = EditId.place(name, metadata);
    String uuid = EditId.digest(metadata.uuid());
    Predicate<EditId> ended = EditLedger.ended(metadata);
    Map<String, String> unused = new HashMap<>();
    Set<String> ofAnotherUuid = new HashSet<>();
    List<String> versions = new ArrayList<>();
    for (String folder : folders(metadata)) {
      for (FileInfo file : storage.listPrefix(folder)) {
        String fileName = EditId.fileName(file.location());
        EditId edit = EditId.of(fileName).orElse(null);
        if (fileName.endsWith(".metadata.json")) {
          versions.add(file.location());
        } else if (edit != null && edit.place().equals(place) && ended.test(edit)) {
          unused.put(fileName, file.location());
          if (!edit.table().equals(uuid)) {
            ofAnotherUuid.add(fileName);
          }
        }
      }
    }
    References references = new References(storage, metadata);
    for (Snapshot snapshot : metadata.snapshots()) {
      references.walk(snapshot, location -> unused.remove(EditId.fileName(location)));
    }
    // They are of a first load that never committed, unless a renamed or dropped table was here.
    ofAnotherUuid.retainAll(unused.keySet());
    if (!ofAnotherUuid.isEmpty() && anyOfAnotherTable(versions, table)) {
      unused.keySet().removeAll(ofAnotherUuid);
    }
    if (!unused.isEmpty()) {
      LOG.info(
          "Deleting {} files that unfinished writes left in lake table {}", unused.size(), name);
      unused.values().forEach(location -> EditFiles.delete(storage, location));
    }
  }

  private static List<String> folders(TableMetadata table) {
    return Stream.of(
            table.location(),
            table.properties().get(TableProperties.WRITE_DATA_LOCATION),
            table.properties().get(TableProperties.WRITE_METADATA_LOCATION))
        .filter(Objects::nonNull)
        .map(folder -> folder.endsWith("/") ? folder : folder + "/")
        .distinct()
        .toList();
  }

  private static boolean anyOfAnotherTable(List<String> versions, StagedTable table) {
    for (String location : versions) {
      try {
        if (!Objects.equals(
            TableMetadataParser.read(table.io(), location).uuid(), table.current().uuid())) {
          return true;
        }
      } catch (RuntimeException e) {
        LOG.debug("Cannot tell which table {} is of", location, e);
        return true;
      }
    }
    return false;
  }
}
