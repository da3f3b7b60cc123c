package io.lakeferry.cli.servers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A version of Apache Kafka, run from its Maven artifacts with none of our classes. */
public record KafkaRelease(String version) {
  public static final KafkaRelease NEWEST = new KafkaRelease("4.4.0");
  public static final KafkaRelease OLDEST = new KafkaRelease("3.9.2");

  private static final String LOG4J_1 =
      """
      log4j.rootLogger=INFO, out
      log4j.appender.out=org.apache.log4j.ConsoleAppender
      log4j.appender.out.layout=org.apache.log4j.PatternLayout
      log4j.appender.out.layout.ConversionPattern=%d %p %X{connector.context}%c{1}: %m%n
      log4j.logger.org.apache.kafka.clients=WARN
      log4j.logger.org.apache.kafka.common=WARN
      """;
  private static final String LOG4J_2 =
      """
      appender.out.type=Console
      appender.out.name=out
      appender.out.layout.type=PatternLayout
      appender.out.layout.pattern=%d %p %X{connector.context}%c{1}: %m%n
      rootLogger=INFO, out
      logger.clients.name=org.apache.kafka.clients
      logger.clients.level=WARN
      logger.common.name=org.apache.kafka.common
      logger.common.level=WARN
      logger.requests.name=org.apache.kafka.connect.runtime.rest.RestServer
      logger.requests.level=WARN
      """;

  ProcessBuilder command(
      String artifact, Path home, List<String> options, String main, String... arguments) {
    Path logging =
        Folders.write(home.resolve("logging.properties"), usesLog4j1() ? LOG4J_1 : LOG4J_2);
    List<String> allOptions = new ArrayList<>(options);
    allOptions.add(
        (usesLog4j1() ? "-Dlog4j.configuration=" : "-Dlog4j2.configurationFile=")
            + logging.toUri());
    allOptions.add("-Djava.io.tmpdir=" + Folders.create(home.resolve("tmp")));
    return Jvm.command(jars(artifact), allOptions, main, arguments).directory(home.toFile());
  }

  private List<Path> jars(String artifact) {
    String kafka = "org.apache.kafka:" + artifact + ":" + version;
    return usesLog4j1()
        ? MavenJars.resolve(kafka, "org.slf4j:slf4j-reload4j:1.7.36")
        : MavenJars.resolve(
            kafka,
            "org.apache.logging.log4j:log4j-api:2.25.3",
            "org.apache.logging.log4j:log4j-core:2.25.3",
            "org.apache.logging.log4j:log4j-slf4j-impl:2.25.3");
  }

  private boolean usesLog4j1() {
    return version.startsWith("3.");
  }
}
