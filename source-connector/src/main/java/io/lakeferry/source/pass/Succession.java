package io.lakeferry.source.pass;

import io.lakeferry.common.TableException;
import io.lakeferry.common.config.Settings;
import io.lakeferry.common.model.TableId;
import io.lakeferry.common.page.SyncMode;
import io.lakeferry.source.SourceSettings;
import io.lakeferry.source.database.TableStatus;
import io.lakeferry.source.offset.PassOffset;
import io.lakeferry.source.run.TaskContext;
import io.lakeferry.source.stream.Baselines;
import io.lakeferry.source.stream.ShapeChange;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether a table's next pass can continue what the lake has. */
record Succession(TaskContext context, PassRules rules, Baselines baselines) {
  private static final Logger LOG = LoggerFactory.getLogger(Succession.class);

  /**
   * Whether the settings differ from those of the last pass in a way that calls for a whole load.
   */
  boolean settingsChanged(PassOffset pass) {
    return !baselines.current().logged().equals(rules.fingerprint())
        || !baselines.suitsSettings()
        || !rules.opens(pass);
  }

  /** Takes the table's shape as the baseline of a pass that reads all its rows. */
  void beginWholeLoad(TableStatus.Usable now, boolean refreshAsked) {
    if (!refreshAsked && isBaseline(now)) {
      return;
    }
    if (!refreshAsked && context.settings().passes().mode() == SyncMode.SNAPSHOT) {
      baselines.startOverOnTop(now);
    } else {
      baselines.startOver(now);
    }
  }

  /** Whether a new baseline would only repeat the current one. */
  private boolean isBaseline(TableStatus.Usable now) {
    return baselines.exists()
        && baselines.current().shape().equals(now.shape())
        && baselines.current().dropped().isEmpty()
        && baselines.covers(now)
        && baselines.suitsSettings();
  }

  /**
   * Follows what has changed since the last pass, if an increment can.
   *
   * @return false if only a whole load can
   * @throws TableException if the table is too large to be loaded unasked
   */
  boolean follow(TableStatus.Usable now) {
    ShapeChange change = baselines.advanceTo(now);
    if (!change.needsLoad()) {
      return true;
    }
    TableId table = now.id();
    if (change.effect() != ShapeChange.Effect.REPLACED
        && context.database().catalog().sizeInBytes(table)
            > context.settings().autoReloadMaxBytes(table)) {
      throw new TableException(
          "Table %s needs a reload because %s, but it is larger than reload.auto.max.mb allows unasked. Give %s a new value on the source."
              .formatted(
                  table, change.reason(), Settings.keyFor(table, SourceSettings.FULL_REFRESH)));
    }
    LOG.info("Table {} needs a load because {}", table, change.reason());
    return false;
  }
}
