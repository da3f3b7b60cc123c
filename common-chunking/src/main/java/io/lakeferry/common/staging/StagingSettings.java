package io.lakeferry.common.staging;

import io.lakeferry.common.config.Settings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** Where staged pages are. A source and its sinks are each given their own. */
public record StagingSettings(Settings settings) {
  public static final String BUCKET = "staging.bucket";
  public static final String RETENTION_MS = "staging.retention.ms";
  public static final String ENDPOINT = "staging.s3.endpoint";
  public static final String REGION = "staging.s3.region";
  public static final String PATH_STYLE = "staging.s3.path.style";
  public static final String ACCESS_KEY = "staging.s3.access.key.id";
  public static final String SECRET_KEY = "staging.s3.secret.access.key";

  private static final Pattern FOLDER = Pattern.compile("file://(/[^\\x00]*)");
  private static final Pattern S3 =
      Pattern.compile("s3://([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])((?:/(?!\\.\\.?(?:/|$))[^/]+)*)/?");

  public static ConfigDef addToSource(ConfigDef definition) {
    return addTo(
            definition,
            "An s3://bucket/folder or file:///folder. Load pages are written there, and Kafka carries references. Give the sink the same place.")
        .define(
            RETENTION_MS,
            ConfigDef.Type.LONG,
            Duration.ofDays(7).toMillis(),
            ConfigDef.Range.atLeast(1000),
            Importance.LOW,
            "How long the source keeps what it has staged. Every sink must have committed a load by then.");
  }

  public static ConfigDef addToSink(ConfigDef definition) {
    return addTo(
        definition,
        "The source's staging.bucket, as this sink's workers reach it. The sink reads staged pages only from there.");
  }

  private static ConfigDef addTo(ConfigDef definition, String bucketText) {
    return definition
        .define(
            BUCKET,
            ConfigDef.Type.STRING,
            null,
            StagingSettings::checkBucket,
            Importance.MEDIUM,
            bucketText)
        .define(
            ENDPOINT,
            ConfigDef.Type.STRING,
            null,
            StagingSettings::checkEndpoint,
            Importance.LOW,
            "The URL of a store that speaks S3's protocol. By default AWS.")
        .define(
            REGION,
            ConfigDef.Type.STRING,
            "us-east-1",
            new ConfigDef.NonEmptyString(),
            Importance.LOW,
            "The staging bucket's region.")
        .define(
            PATH_STYLE,
            ConfigDef.Type.BOOLEAN,
            false,
            Importance.LOW,
            "Whether the bucket's name goes into the path and not the host name, as most stores besides AWS need.")
        .define(
            ACCESS_KEY,
            ConfigDef.Type.PASSWORD,
            null,
            Importance.LOW,
            "The access key for the staging bucket. Without one, the worker's own AWS credentials are used.")
        .define(
            SECRET_KEY,
            ConfigDef.Type.PASSWORD,
            null,
            Importance.LOW,
            "The secret that belongs to that access key.");
  }

  // Neither check repeats the value, as a URL of the wrong form may hold a password.
  private static void checkBucket(String name, @Nullable Object value) {
    String text = value == null ? "" : value.toString();
    if (!text.isEmpty() && !FOLDER.matcher(text).matches() && !S3.matcher(text).matches()) {
      throw new ConfigException(name + " must be s3://bucket/folder or file:///folder.");
    }
  }

  private static void checkEndpoint(String name, @Nullable Object value) {
    String text = value == null ? "" : value.toString();
    if (!text.isEmpty() && !S3Connection.isEndpoint(text)) {
      throw new ConfigException(name + " must be an http:// or https:// URL without a login.");
    }
  }

  /** Empty if pages go through Kafka. It contacts nothing. */
  public Optional<Bucket> open() {
    return location().map(this::open);
  }

  private Bucket open(String location) {
    Matcher s3 = S3.matcher(location);
    return s3.matches()
        ? new S3Bucket(s3.group(1), (s3.group(2) + "/").substring(1), this)
        : new FolderBucket(Path.of(location.substring("file://".length())));
  }

  public Optional<String> location() {
    return settings.optionalString(BUCKET);
  }

  boolean isS3() {
    return location().filter(S3.asMatchPredicate()).isPresent();
  }

  /** Only a source has it. */
  public long retentionMs() {
    return settings.number(RETENTION_MS);
  }

  Optional<URI> endpoint() {
    return settings.optionalString(ENDPOINT).map(URI::create);
  }

  String region() {
    return settings.string(REGION);
  }

  boolean pathStyle() {
    return settings.bool(PATH_STYLE);
  }

  Optional<String> accessKey() {
    return settings.password(ACCESS_KEY).filter(key -> !key.isBlank());
  }

  Optional<String> secretKey() {
    return settings.password(SECRET_KEY).filter(key -> !key.isBlank());
  }
}
