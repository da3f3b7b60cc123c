<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>sinks</id>
  <formats>
    <format>zip</format>
  </formats>
  <files>
    <file>
      <source>src/sinks/manifest.json</source>
      <filtered>true</filtered>
    </file>
    <file>
      <source>../LICENSE</source>
      <outputDirectory>doc</outputDirectory>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>src/sinks/etc</directory>
      <outputDirectory>etc</outputDirectory>
    </fileSet>
    <!-- Gathered by the connector's own build: this module sees both connectors' jars as one. -->
    <fileSet>
      <directory>../sink-connector/target/lib</directory>
      <outputDirectory>lib</outputDirectory>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>io.lakeferry:sink-connector</include>
      </includes>
    </dependencySet>
  </dependencySets>
</assembly>
