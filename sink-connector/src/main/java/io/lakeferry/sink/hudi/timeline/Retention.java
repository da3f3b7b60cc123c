package io.lakeferry.sink.hudi.timeline;

import io.lakeferry.common.model.TableId;
import io.lakeferry.sink.UpkeepSettings;
import io.lakeferry.sink.hudi.HudiSettings;
import io.lakeferry.sink.lake.TableType;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the retention settings mean for one table now, in the terms of Hudi's services.
 *
 * @param commits how many of the newest are within either limit
 * @param earliest the oldest version that stays readable; empty if there is nothing before it
 * @param keepMin how many commits archiving leaves
 * @param keepMax how many commits there may be before archiving begins
 */
record Retention(
    int commits, Optional<Action> earliest, int keepMin, int keepMax, boolean archiveDue) {

  static Retention of(HudiSettings settings, TableId source, Actions actions) {
    List<Action> all = actions.commits();
    UpkeepSettings upkeep = settings.sink().upkeep(source);
    long ageMs = upkeep.retention().ageMs();
    String cutoff = InstantTimes.of(Math.max(0, System.currentTimeMillis() - ageMs));
    int expired =
        (int)
            all.stream().takeWhile(c -> ageMs == 0 || c.completion().compareTo(cutoff) < 0).count();
    int commits = Math.max(upkeep.retention().minVersions(), all.size() - expired);
    // A version's age counts from the commit that follows it.
    int first =
        Math.min(
            Math.min(all.size() - commits, expired - 1),
            lastBefore(all, actions.pendingWrites().stream()));

    int batch = settings.keepMaxCommits() - settings.keepMinCommits();
    int keepMin = Math.max(settings.keepMinCommits(), commits + 2);
    if (settings.sink().tableType(source) == TableType.MERGE_ON_READ) {
      // The delta commits that make a compaction due are counted on the active timeline.
      int counted = Math.min(upkeep.deltaCommits(), actions.deltaCommits());
      keepMin = Math.max(keepMin, counted + 1);
    }
    int unpinned = lastBefore(all, actions.others().filter(a -> a.kind().equals(Action.SAVEPOINT)));
    return new Retention(
        commits,
        first > 0 ? Optional.of(all.get(first)) : Optional.empty(),
        keepMin,
        keepMin + batch,
        Math.min(all.size() - keepMin, Math.min(first, unpinned)) > batch);
  }

  /** The index of the last commit that began before all of these. */
  private static int lastBefore(List<Action> commits, Stream<Action> pins) {
    return pins.map(Action::time)
        .min(Comparator.naturalOrder())
        .map(pin -> (int) commits.stream().filter(c -> c.time().compareTo(pin) < 0).count() - 1)
        .orElse(commits.size() - 1);
  }
}
