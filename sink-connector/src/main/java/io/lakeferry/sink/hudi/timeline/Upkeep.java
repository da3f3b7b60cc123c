package io.lakeferry.sink.hudi.timeline;

import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.hudi.HudiSettings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.hudi.avro.model.HoodieActionInstant;
import org.apache.hudi.avro.model.HoodieCleanFileInfo;
import org.apache.hudi.avro.model.HoodieCleanerPlan;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.client.timeline.versioning.v2.TimelineArchiverV2;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.model.HoodieAvroPayload;
import org.apache.hudi.common.model.HoodieCleaningPolicy;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieJavaTable;
import org.apache.hudi.table.action.clean.CleanPlanner;

/** Runs Hudi's cleaner and archiver when they have work, and sweeps what dead writers left. */
record Upkeep(
    TableFolder table,
    HudiSettings settings,
    TableId source,
    HudiLibrary hudi,
    SnapshotReader reader,
    InstantTimes times) {

  /** Another writer's table is left alone, and so is the evidence of what someone did to ours. */
  boolean isDue(Snapshot now) throws IOException {
    if (now.ours().isEmpty() || now.disturbed()) {
      return false;
    }
    return needsCleaner(now, Retention.of(settings, source, now.actions()))
        || !now.groups().strays().isEmpty()
        || !now.actions().leftovers().isEmpty()
        || !new Rollback(table).due(now).isEmpty();
  }

  private static boolean needsCleaner(Snapshot now, Retention retention) {
    return retention.archiveDue() || hasPendingClean(now) || !obsolete(now, retention).isEmpty();
  }

  private static List<DataFile> obsolete(Snapshot now, Retention retention) {
    return retention.earliest().map(first -> now.groups().obsolete(first.time())).orElse(List.of());
  }

  private static boolean hasPendingClean(Snapshot now) {
    return now.actions().others().anyMatch(a -> a.kind().equals(Action.CLEAN) && !a.isCompleted());
  }

  /** The caller is within {@link Store#change}. */
  void run(Snapshot now) throws IOException {
    sweep(now);
    Retention retention = Retention.of(settings, source, now.actions());
    if (!needsCleaner(now, retention)) {
      return;
    }
    HoodieWriteConfig config = config(retention);
    HoodieJavaEngineContext engine = new HoodieJavaEngineContext(hudi.storage().getConf());
    String time = times.after(now.actions().latest());
    if (hasPendingClean(now)) {
      open(config, engine).clean(engine, time);
    }
    List<DataFile> obsolete = obsolete(now, retention);
    // The archiver stops at a replacement until a clean has passed it, even an empty one.
    if (!obsolete.isEmpty() || retention.archiveDue()) {
      table.publishInstant(
          Action.pending(time, Action.CLEAN).requestedFile(),
          HudiLibrary.serialize(plan(now, retention.earliest().orElseThrow(), obsolete)));
      open(config, engine).clean(engine, time);
      // Files that a power cut brought back would show once their replacement is archived.
      table.delete(obsolete);
    }
    if (retention.archiveDue()) {
      HoodieJavaTable<HoodieAvroPayload> hoodie = open(config, engine);
      new TimelineArchiverV2<>(config, hoodie).archiveIfRequired(engine, false);
      // Incremental queries that start far back need the archive, so it goes only with all history.
      if (settings.sink().upkeep(source).retention().ageMs() == 0) {
        Archive.forgetBefore(oldestNeeded(now), hoodie);
      }
    }
  }

  /** Readers look up when each log's commit ended, and the sink where it has got to. */
  private static String oldestNeeded(Snapshot now) {
    return Stream.concat(
            now.groups().logInstants(), Stream.of(now.ours().orElseThrow().action().time()))
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  private void sweep(Snapshot now) throws IOException {
    for (String draft : now.actions().leftovers()) {
      table.deleteInstant(draft);
    }
    List<DataFile> strays = now.groups().strays();
    if (!strays.isEmpty()) {
      // Another engine may have begun a write between the two listings.
      Actions later = Actions.of(table);
      table.delete(strays.stream().filter(file -> later.isStray(file.instant())).toList());
      reader.forgetFiles();
    }
  }

  /** Hudi's planner would list every partition, and keep one version more than is asked for. */
  private HoodieCleanerPlan plan(Snapshot now, Action earliest, List<DataFile> obsolete) {
    Map<String, List<HoodieCleanFileInfo>> files = new HashMap<>();
    for (DataFile file : obsolete) {
      files
          .computeIfAbsent(file.partition(), any -> new ArrayList<>())
          .add(new HoodieCleanFileInfo(table.store().url(file.path(table.root())), false));
    }
    List<Action> commits = now.actions().commits();
    return HoodieCleanerPlan.newBuilder()
        .setPolicy(HoodieCleaningPolicy.KEEP_LATEST_COMMITS.name())
        .setVersion(CleanPlanner.LATEST_CLEAN_PLAN_VERSION)
        .setEarliestInstantToRetain(
            new HoodieActionInstant(
                earliest.time(), earliest.kind(), HoodieInstant.State.COMPLETED.name()))
        .setLastCompletedCommitTimestamp(commits.get(commits.size() - 1).time())
        .setFilePathsToBeDeletedPerPartition(files)
        .setExtraMetadata(Map.of())
        .build();
  }

  private HoodieJavaTable<HoodieAvroPayload> open(
      HoodieWriteConfig config, HoodieJavaEngineContext engine) {
    return HoodieJavaTable.create(config, engine, hudi.open(table.root()));
  }

  private HoodieWriteConfig config(Retention retention) {
    Properties values = new Properties();
    values.putAll(settings.hudiProperties());
    values.setProperty("hoodie.metadata.enable", "false");
    values.setProperty("hoodie.write.markers.type", "DIRECT");
    values.setProperty("hoodie.clean.policy", HoodieCleaningPolicy.KEEP_LATEST_COMMITS.name());
    values.setProperty("hoodie.clean.commits.retained", String.valueOf(retention.commits()));

    values.setProperty("hoodie.keep.min.commits", String.valueOf(retention.keepMin()));
    values.setProperty("hoodie.keep.max.commits", String.valueOf(retention.keepMax()));
    values.setProperty("hoodie.compact.inline.max.delta.commits", "1");
    return HoodieWriteConfig.newBuilder()
        .withEngineType(EngineType.JAVA)
        .withPath(table.url())
        .forTable(table.root().getFileName().toString())
        .withProperties(values)
        .build();
  }
}
