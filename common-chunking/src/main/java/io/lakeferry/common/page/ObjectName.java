package io.lakeferry.common.page;

import io.lakeferry.common.row.MalformedDataException;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * Where an object is beneath {@code staging.bucket}. It comes from a topic, so it can hold only a
 * name of the form that a source gives, and none of those leads out of the bucket.
 */
public record ObjectName(String path) {
  private static final int TIME_DIGITS = 15;
  private static final Pattern FORM =
      Pattern.compile("[A-Za-z0-9._-]{1,100}\\.pages/[0-9]{15}-[0-9a-f-]{36}\\.lfs");

  public ObjectName {
    if (!FORM.matcher(path).matches()) {
      throw new MalformedDataException("it refers to something that is no staged object");
    }
  }

  /** A pipeline's names sort by their time. */
  public static ObjectName unique(String topicPrefix, long epochMillis) {
    return new ObjectName(
        String.format(
            Locale.ROOT, "%s/%015d-%s.lfs", folderOf(topicPrefix), epochMillis, UUID.randomUUID()));
  }

  /** Empty for anything else that a bucket holds. */
  public static Optional<ObjectName> parse(String path) {
    return FORM.matcher(path).matches() ? Optional.of(new ObjectName(path)) : Optional.empty();
  }

  public static String folderOf(String topicPrefix) {
    return topicPrefix + ".pages";
  }

  public long writtenAt() {
    int start = path.indexOf('/') + 1;
    return Long.parseLong(path.substring(start, start + TIME_DIGITS));
  }
}
