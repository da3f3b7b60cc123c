package io.lakeferry.sink.hudi.s3;

import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Objects as paths, of the form {@code s3a:/bucket/key}. They are relative, which sets them apart
 * from a local table's, and are never handed to the file system.
 */
public final class S3Paths {
  static final String SCHEME = "s3a";

  private static final Pattern URL =
      Pattern.compile("s3a?://([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])((?:/(?!\\.\\.?(?:/|$))[^/]+)*)/?");

  private S3Paths() {}

  /** Empty unless this is the URL of a bucket or of a folder in one. */
  public static Optional<Path> parse(String url) {
    Matcher parts = URL.matcher(url);
    return parts.matches() ? Optional.of(of(parts.group(1), parts.group(2))) : Optional.empty();
  }

  static Path of(String bucket, String key) {
    return Path.of(SCHEME + ":", bucket, key);
  }

  static String bucket(Path path) {
    return path.getName(1).toString();
  }

  /** Empty for the bucket itself. */
  static String key(Path path) {
    return path.getNameCount() > 2 ? path.subpath(2, path.getNameCount()).toString() : "";
  }

  /** What the keys within a folder begin with. */
  static String prefix(Path folder) {
    return key(folder).isEmpty() ? "" : key(folder) + "/";
  }

  static String url(Path path) {
    return SCHEME + "://" + bucket(path) + "/" + key(path);
  }
}
