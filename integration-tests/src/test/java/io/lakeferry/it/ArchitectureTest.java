package io.lakeferry.it;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the code to the structure that docs/architecture.md describes. */
class ArchitectureTest {
  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(
              "io.lakeferry.common",
              "io.lakeferry.source",
              "io.lakeferry.sink",
              "io.lakeferry.cli");

  @Test
  void packagesHaveNoCycle() {
    slices().matching("io.lakeferry.(**)").should().beFreeOfCycles().check(CODE);
  }

  /** Each module's floors from the ground up, as docs/architecture.md lists them. */
  @ParameterizedTest
  @CsvSource({
    "common, model | batch | row | parquet | page | staging",
    "source, settings | database | column | offset | task | load | table | stream pass"
        + " | envelope delivery | jdbc | postgres mysql mongodb",
    "sink,   lake work | index partition naming document | sequence | write | settings | parquet"
        + " | engine | input | page record | runner | iceberg hudi",
    "cli,    process output | config connect | cluster lake | plan status | run verify"
  })
  void noPackageKnowsOneOnAHigherFloor(String module, String floors) {
    List<String> below = new ArrayList<>();
    for (String floor : floors.split(" \\| ", -1)) {
      String[] packages =
          Stream.of(floor.split(" "))
              .map(name -> "io.lakeferry.%s.%s..".formatted(module, name))
              .toArray(String[]::new);
      if (!below.isEmpty()) {
        noClasses()
            .that()
            .resideInAnyPackage(below.toArray(String[]::new))
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(packages)
            .check(CODE);
      }
      below.addAll(List.of(packages));
    }
  }

  @Test
  void nothingReflectsIntoALibrary() {
    noClasses().should().dependOnClassesThat().resideInAPackage("java.lang.reflect..").check(CODE);
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(CODE.stream().filter(JavaClass::isTopLevelClass).map(JavaClass::getSimpleName))
        .filteredOn(name -> !name.equals("package-info"))
        .doesNotHaveDuplicates();
  }

  @Test
  void commonKnowsNoDriverAndNoLakeLibrary() {
    classes()
        .that()
        .resideInAPackage("io.lakeferry.common..")
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "io.lakeferry.common..",
            "java..",
            "javax..",
            "org.apache.kafka..",
            "org.apache.avro..",
            "com.github.luben.zstd..",
            "com.fasterxml.jackson..",
            "software.amazon.awssdk..",
            "org.slf4j..",
            "org.jspecify..")
        .check(CODE);
  }

  @ParameterizedTest
  @CsvSource({"source,sink", "sink,source", "source,cli", "sink,cli"})
  void aConnectorKnowsOnlyCommon(String module, String other) {
    noClasses()
        .that()
        .resideInAPackage("io.lakeferry." + module + "..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.lakeferry." + other + "..")
        .check(CODE);
  }

  @ParameterizedTest
  @CsvSource({
    "com.github.shyiko..,            io.lakeferry.source.mysql.binlog",
    "org.mariadb..,                  io.lakeferry.source.mysql..",
    "io.lakeferry.source.mysql..,    io.lakeferry.source.mysql..",
    // An Iceberg catalog can be kept in PostgreSQL too.
    "org.postgresql..,               io.lakeferry.source.postgres.. io.lakeferry.sink.iceberg.catalog",
    "io.lakeferry.source.postgres.., io.lakeferry.source.postgres..",
    "com.mongodb..,                  io.lakeferry.source.mongodb..",
    "org.bson..,                     io.lakeferry.source.mongodb..",
    "io.lakeferry.source.mongodb..,  io.lakeferry.source.mongodb..",
    "org.apache.iceberg..,           io.lakeferry.sink.iceberg..",
    "io.lakeferry.sink.iceberg..,    io.lakeferry.sink.iceberg..",
    "org.apache.hudi..,              io.lakeferry.sink.hudi..",
    "io.lakeferry.sink.hudi..,       io.lakeferry.sink.hudi.."
  })
  void aDatabaseOrFormatIsKnownOnlyToItsAdapter(String library, String adapters) {
    noClasses()
        .that()
        .resideOutsideOfPackages((adapters + " io.lakeferry.cli..").split(" "))
        .should()
        .dependOnClassesThat()
        .resideInAPackage(library)
        .check(CODE);
  }

  @Test
  void theCommandReadsLakesInOnePackageAndTakesNoRowsFromTheSink() {
    noClasses()
        .that()
        .resideInAPackage("io.lakeferry.cli..")
        .and()
        .resideOutsideOfPackage("io.lakeferry.cli.lake")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.hudi..", "org.apache.iceberg..")
        .check(CODE);
    noClasses()
        .that()
        .resideInAPackage("io.lakeferry.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.lakeferry.sink.parquet..")
        .check(CODE);
  }

  @Test
  void theAwsSdkIsKnownOnlyWhereObjectsAreStored() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "io.lakeferry.common.store..",
            "io.lakeferry.sink.iceberg.catalog..",
            "io.lakeferry.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("software.amazon..")
        .check(CODE);
  }

  @Test
  void everyPackageIsCheckedForNulls() {
    assertThat(CODE.stream().map(JavaClass::getPackage).distinct())
        .allMatch(pkg -> pkg.isAnnotatedWith(NullMarked.class));
  }
}
