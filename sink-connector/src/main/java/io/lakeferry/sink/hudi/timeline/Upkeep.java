package io.lakeferry.sink.hudi.timeline;

import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.hudi.HudiSettings;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hudi.avro.model.HoodieActionInstant;
import org.apache.hudi.avro.model.HoodieCleanerPlan;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.client.timeline.versioning.v2.TimelineArchiverV2;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.model.HoodieAvroPayload;
import org.apache.hudi.common.model.HoodieCleaningPolicy;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.table.HoodieJavaTable;
import org.apache.hudi.table.action.clean.CleanPlanner;

/** Runs Hudi's cleaner and archiver when they have work, and sweeps what dead writers left. */
record Upkeep(
    TableFolder table,
    HudiSettings settings,
    TableId source,
    HudiLibrary hudi,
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
    return retention.archiveDue()
        || hasPendingClean(now)
        || retention.earliest().filter(first -> now.groups().hasObsolete(first.time())).isPresent();
  }

  private static boolean hasPendingClean(Snapshot now) {
    return now.actions().others().anyMatch(a -> a.kind().equals(Action.CLEAN) && !a.isCompleted());
  }

  /** The caller holds the lock. */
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
    if (retention.earliest().isPresent()) {
      clean(open(config, engine), engine, retention, time);
    }
    if (retention.archiveDue()) {
      // Files that a power cut brought back would show once their replacement is archived.
      Disk.sync(table.root());
      new TimelineArchiverV2<>(config, open(config, engine)).archiveIfRequired(engine, false);
    }
  }

  private void sweep(Snapshot now) throws IOException {
    for (String draft : now.actions().leftovers()) {
      Disk.delete(table.timeline().resolve(draft));
    }
    List<DataFile> strays = now.groups().strays();
    if (!strays.isEmpty()) {
      // Another engine may have begun a write between the two listings.
      Actions later = Actions.of(table);
      for (DataFile file : strays) {
        if (later.isStray(file.instant())) {
          Disk.delete(table.root().resolve(file.name()));
        }
      }
    }
  }

  private void clean(
      HoodieJavaTable<?> hoodie, HoodieJavaEngineContext engine, Retention retention, String time)
      throws IOException {
    Option<HoodieCleanerPlan> plan = hoodie.createCleanerPlan(engine, Option.empty());
    if (plan.isEmpty() && retention.archiveDue()) {
      // The archiver stops at a replacement until a clean has passed it, even an empty one.
      plan = Option.of(emptyPlan(retention.earliest().orElseThrow(), hoodie));
    }
    if (plan.isPresent()) {
      table.publish(
          table.timeline().resolve(Action.pending(time, Action.CLEAN).requestedFile()),
          HudiLibrary.serialize(plan.get()));
      hoodie.getMetaClient().reloadActiveTimeline();
      hoodie.clean(engine, time);
    }
  }

  private static HoodieCleanerPlan emptyPlan(Action earliest, HoodieJavaTable<?> hoodie) {
    return HoodieCleanerPlan.newBuilder()
        .setPolicy(HoodieCleaningPolicy.KEEP_LATEST_COMMITS.name())
        .setVersion(CleanPlanner.LATEST_CLEAN_PLAN_VERSION)
        .setEarliestInstantToRetain(
            new HoodieActionInstant(
                earliest.time(), earliest.kind(), HoodieInstant.State.COMPLETED.name()))
        .setLastCompletedCommitTimestamp(
            hoodie.getCompletedCommitsTimeline().lastInstant().get().requestedTime())
        .setFilePathsToBeDeletedPerPartition(Map.of())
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
    values.setProperty("hoodie.clean.incremental.enabled", "false");
    // Plan even if no commit has begun since the last clean: versions also expire with time.
    values.setProperty("hoodie.clean.trigger.max.commits", "0");
    values.setProperty("hoodie.keep.min.commits", String.valueOf(retention.keepMin()));
    values.setProperty("hoodie.keep.max.commits", String.valueOf(retention.keepMax()));
    values.setProperty("hoodie.compact.inline.max.delta.commits", "1");
    return HoodieWriteConfig.newBuilder()
        .withEngineType(EngineType.JAVA)
        .withPath(HudiLibrary.location(table.root()))
        .forTable(table.root().getFileName().toString())
        .withProperties(values)
        .build();
  }
}
