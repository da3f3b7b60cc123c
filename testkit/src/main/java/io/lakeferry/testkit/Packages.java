package io.lakeferry.testkit;

import io.lakeferry.cli.process.CacheFolder;
import io.lakeferry.cli.process.Folders;
import io.lakeferry.cli.process.Programs;
import io.lakeferry.cli.process.TempFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Fetches programs into the cache. Nothing is installed, so this needs no root. */
public final class Packages {
  private Packages() {}

  /**
   * Fills the named folder of the cache unless an earlier call, in any process, has completed it.
   */
  public static Path install(String name, Consumer<Path> installer) {
    Path target = CacheFolder.folder().resolve(name);
    Path marker = target.resolve(".complete");
    CacheFolder.alone(
        name,
        () -> {
          if (!Files.exists(marker)) {
            Folders.delete(target);
            installer.accept(target);
            Programs.run("chmod", "a+rx", CacheFolder.folder().toString());
            Programs.run("chmod", "-R", "a+rX", target.toString());
            Folders.write(marker, "");
          }
        });
    return target;
  }

  /** The folder with the package's programs, or empty without micromamba. */
  public static Optional<Path> fromCondaForge(String name, String version) {
    if (Programs.find("micromamba").isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(condaEnvironment(name + "-" + version, name + "=" + version).resolve("bin"));
  }

  /** The root of a cached environment with these packages of conda-forge. It needs micromamba. */
  public static Path condaEnvironment(String name, String... packages) {
    return install(
        "conda-" + name,
        target -> {
          System.err.println(
              "Fetching " + String.join(" ", packages) + " from conda-forge to " + target);
          Stream<String> create =
              Stream.of(
                  "micromamba",
                  "create",
                  "--yes",
                  "--quiet",
                  "--root-prefix=" + CacheFolder.folder().resolve("mamba"),
                  "--prefix=" + target,
                  "--override-channels",
                  "--channel=conda-forge");
          Programs.run(Stream.concat(create, Stream.of(packages)).toArray(String[]::new));
        });
  }

  static boolean haveApt() {
    return Programs.find("apt-get").isPresent();
  }

  /** The root of the unpacked packages, with the libraries that the first needs and we lack. */
  public static Path fromDebian(String first, String... others) {
    return install("debian-" + first, target -> unpack(first, List.of(others), target));
  }

  /** The environment in which programs under that root find their libraries. */
  static Map<String, String> environment(Path root) {
    return Map.of(
        "LD_LIBRARY_PATH",
        Stream.of("usr/lib", "lib")
            .flatMap(lib -> Folders.list(root.resolve(lib)).stream())
            .map(Path::toString)
            .filter(folder -> folder.contains("-linux-gnu"))
            .collect(Collectors.joining(":")));
  }

  private static void unpack(String first, List<String> others, Path target) {
    System.err.println("Fetching " + first + " from Debian's packages to " + target);
    ProcessBuilder download = apt("apt-get", "download", first);
    download.command().addAll(others);
    Programs.run(apt("apt-get", "install", "--simulate", "--no-install-recommends", first))
        .lines()
        .filter(line -> line.startsWith("Inst lib"))
        .forEach(line -> download.command().add(line.split(" ", -1)[1]));
    try (TempFolder archives = new TempFolder("debs")) {
      Programs.run(download.directory(archives.path().toFile()));
      for (Path archive : Folders.list(archives.path())) {
        Programs.run("dpkg-deb", "--extract", archive.toString(), target.toString());
      }
    }
  }

  static ProcessBuilder apt(String... command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("LC_ALL", "C");
    return builder;
  }
}
