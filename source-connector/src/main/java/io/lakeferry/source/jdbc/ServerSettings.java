package io.lakeferry.source.jdbc;

import io.lakeferry.common.config.Settings;
import io.lakeferry.source.SourceSettings;
import io.lakeferry.source.TableFilter;
import java.util.Optional;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigException;

/** What every SQL source is told: where the server is, who logs in and what to mirror. */
public abstract class ServerSettings {
  public static final String HOSTNAME = "database.hostname";
  public static final String PORT = "database.port";
  public static final String USER = "database.user";
  public static final String PASSWORD = "database.password";

  private final Settings settings;
  private final SourceSettings source;
  private final TableFilter filter;

  protected ServerSettings(Settings settings) {
    this.settings = settings;
    source = new SourceSettings(settings);
    filter = new TableFilter(settings);
  }

  /** Adds these settings to a definition. */
  public static ConfigDef define(ConfigDef definition, int usualPort) {
    ConfigDef.Validator host =
        matching(
            "[\\w.-]+|[0-9A-Fa-f.]*:[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*|\\[[0-9A-Fa-f:.]+]",
            "Give one host name or IP address, without a port or jdbc: in front.");
    return definition
        .define(
            HOSTNAME,
            ConfigDef.Type.STRING,
            ConfigDef.NO_DEFAULT_VALUE,
            host,
            Importance.HIGH,
            "The server's host name or IP address.")
        .define(
            PORT,
            ConfigDef.Type.INT,
            usualPort,
            ConfigDef.Range.between(1, 65_535),
            Importance.HIGH,
            "The server's port.")
        .define(
            USER,
            ConfigDef.Type.STRING,
            ConfigDef.NO_DEFAULT_VALUE,
            new ConfigDef.NonEmptyString(),
            Importance.HIGH,
            "The user to log in as.")
        .define(PASSWORD, ConfigDef.Type.PASSWORD, null, Importance.HIGH, "The user's password.");
  }

  public static ConfigDef.Validator matching(String pattern, String advice) {
    return (name, value) -> {
      if (value != null && !value.toString().matches(pattern)) {
        // The value is left out, since a pasted URL may hold a password.
        throw new ConfigException(name + " is not valid. " + advice);
      }
    };
  }

  /** The host as it stands in a URL: an IPv6 address is in brackets. */
  public String hostname() {
    String host = settings.string(HOSTNAME);
    return host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
  }

  public Settings settings() {
    return settings;
  }

  public SourceSettings source() {
    return source;
  }

  public TableFilter filter() {
    return filter;
  }

  public int port() {
    return settings.integer(PORT);
  }

  public String user() {
    return settings.string(USER);
  }

  public Optional<String> password() {
    return settings.password(PASSWORD);
  }
}
