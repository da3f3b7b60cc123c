package io.lakeferry.sink.hudi.s3;

import io.lakeferry.common.config.Problem;
import io.lakeferry.common.config.Settings;
import io.lakeferry.common.staging.S3Connection;
import io.lakeferry.sink.hudi.HudiSettings;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/** How the sink reaches tables in S3. The settings have the names that Hadoop gave them. */
public record S3Settings(Settings settings, Path base) {
  private static final String PREFIX = HudiSettings.HADOOP_PREFIX + "fs.s3a.";
  private static final String ENDPOINT = PREFIX + "endpoint";
  private static final String REGION = PREFIX + "endpoint.region";
  private static final String PATH_STYLE = PREFIX + "path.style.access";
  private static final String ACCESS_KEY = PREFIX + "access.key";
  private static final String SECRET_KEY = PREFIX + "secret.key";
  private static final String TOKEN = PREFIX + "session.token";

  public static final List<String> KEYS =
      List.of(ENDPOINT, REGION, PATH_STYLE, ACCESS_KEY, SECRET_KEY, TOKEN);

  /** Some stores say nothing until they have copied a whole file. */
  private static final Duration SILENCE_LIMIT = Duration.ofMinutes(2);

  public static ConfigDef addTo(ConfigDef definition) {
    return definition
        .define(
            ENDPOINT,
            ConfigDef.Type.STRING,
            null,
            S3Settings::checkEndpoint,
            Importance.LOW,
            "The URL of a store that speaks S3's protocol, or its host name for https. By default AWS.")
        .define(
            REGION,
            ConfigDef.Type.STRING,
            null,
            Importance.LOW,
            "The bucket's region. By default the worker's own AWS region, or us-east-1 with an endpoint.")
        .define(
            PATH_STYLE,
            ConfigDef.Type.BOOLEAN,
            false,
            Importance.LOW,
            "Whether requests name the bucket in their path, as most stores besides AWS need.")
        .define(
            ACCESS_KEY,
            ConfigDef.Type.PASSWORD,
            null,
            Importance.LOW,
            "The access key for the tables' bucket. Without one, the worker's own AWS credentials are used.")
        .define(
            SECRET_KEY, ConfigDef.Type.PASSWORD, null, Importance.LOW, "That access key's secret.")
        .define(
            TOKEN,
            ConfigDef.Type.PASSWORD,
            null,
            Importance.LOW,
            "The session token, if those keys are temporary.");
  }

  // The value is left out, since a URL may hold a password.
  private static void checkEndpoint(String name, @Nullable Object value) {
    String text = value == null ? "" : value.toString();
    if (!text.isEmpty() && !S3Connection.isEndpoint(withScheme(text))) {
      throw new ConfigException(
          name + " must be a host name, or an http:// or https:// URL without a login.");
    }
  }

  private static String withScheme(String endpoint) {
    return endpoint.contains("://") ? endpoint : "https://" + endpoint;
  }

  /** It contacts nothing. */
  public List<Problem> validate() {
    if (Stream.of(ACCESS_KEY, SECRET_KEY, TOKEN).allMatch(key -> secret(key).isEmpty())) {
      return List.of();
    }
    return Stream.of(ACCESS_KEY, SECRET_KEY)
        .filter(key -> secret(key).isEmpty())
        .map(key -> new Problem(key, "Give both the access key and its secret, or neither."))
        .toList();
  }

  S3Connection connection() {
    Optional<URI> endpoint =
        settings.optionalString(ENDPOINT).map(S3Settings::withScheme).map(URI::create);
    return new S3Connection(
        endpoint,
        settings.optionalString(REGION).or(() -> endpoint.map(any -> "us-east-1")),
        settings.bool(PATH_STYLE),
        secret(ACCESS_KEY).flatMap(id -> secret(SECRET_KEY).map(secret -> keys(id, secret))),
        SILENCE_LIMIT);
  }

  private AwsCredentials keys(String id, String secret) {
    return secret(TOKEN)
        .<AwsCredentials>map(token -> AwsSessionCredentials.create(id, secret, token))
        .orElseGet(() -> AwsBasicCredentials.create(id, secret));
  }

  private Optional<String> secret(String key) {
    return settings.password(key).filter(value -> !value.isBlank());
  }
}
