package io.lakeferry.common.staging;

import static io.lakeferry.common.staging.StagingSettings.ACCESS_KEY;
import static io.lakeferry.common.staging.StagingSettings.BUCKET;
import static io.lakeferry.common.staging.StagingSettings.ENDPOINT;
import static io.lakeferry.common.staging.StagingSettings.PATH_STYLE;
import static io.lakeferry.common.staging.StagingSettings.REGION;
import static io.lakeferry.common.staging.StagingSettings.RETENTION_MS;
import static io.lakeferry.common.staging.StagingSettings.SECRET_KEY;

import io.lakeferry.common.config.Problem;
import io.lakeferry.common.page.ObjectName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Finds at validation what would keep a connector from its staging bucket. */
public final class StagingCheck {
  private interface Trial {
    void run(Bucket bucket) throws IOException;
  }

  private StagingCheck() {}

  public static List<Problem> ofSink(StagingSettings staging) {
    return problems(staging, "list", Bucket::reach);
  }

  /** Writes an object and deletes it. One that is left behind has already expired. */
  public static List<Problem> ofSource(StagingSettings staging, String topicPrefix) {
    if (staging.location().isEmpty() && isGiven(staging, RETENTION_MS)) {
      return List.of(new Problem(RETENTION_MS, "Remove it, or set " + BUCKET + "."));
    }
    ObjectName probe = ObjectName.unique(topicPrefix, 0);
    return problems(
        staging,
        "list, write to and delete from",
        bucket -> {
          bucket.reach();
          bucket.put(probe, new byte[1], 1);
          bucket.delete(probe);
        });
  }

  private static List<Problem> problems(StagingSettings staging, String needs, Trial trial) {
    List<Problem> problems = contradictions(staging);
    if (!problems.isEmpty() || staging.location().isEmpty()) {
      return problems;
    }
    try (Bucket bucket = staging.open().orElseThrow()) {
      trial.run(bucket);
      return List.of();
    } catch (IOException e) {
      String remedy =
          staging.isS3()
              ? "Create the bucket or grant access, and check the staging.s3.* settings."
              : "Grant access, or choose another folder.";
      return List.of(
          new Problem(
              BUCKET,
              "The worker must be able to %s %s, and cannot: %s. %s"
                  .formatted(needs, staging.location().get(), e, remedy)));
    }
  }

  private static List<Problem> contradictions(StagingSettings staging) {
    List<Problem> problems = new ArrayList<>();
    if (!staging.isS3()) {
      for (String key : List.of(ENDPOINT, REGION, PATH_STYLE, ACCESS_KEY, SECRET_KEY)) {
        if (isGiven(staging, key)) {
          problems.add(new Problem(key, "Remove it, or set " + BUCKET + " to an s3:// folder."));
        }
      }
    } else if (staging.accessKey().isPresent() != staging.secretKey().isPresent()) {
      problems.add(
          new Problem(
              staging.accessKey().isPresent() ? SECRET_KEY : ACCESS_KEY,
              "Set both %s and %s, or neither.".formatted(ACCESS_KEY, SECRET_KEY)));
    }
    return problems;
  }

  private static boolean isGiven(StagingSettings staging, String key) {
    return staging.settings().raw(key).filter(text -> !text.isBlank()).isPresent();
  }
}
