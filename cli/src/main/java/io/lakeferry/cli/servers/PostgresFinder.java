package io.lakeferry.cli.servers;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Looks for PostgreSQL: installed, else from conda-forge, else from Debian's packages. */
final class PostgresFinder {
  /** The version that is fetched from conda-forge or run in a container. */
  static final int FETCHED_MAJOR = 17;

  private static final Pattern DEBIAN_SERVER = Pattern.compile("Depends: postgresql-(\\d+)");

  private final Set<String> failures = new LinkedHashSet<>();

  Optional<PostgresPrograms> find(int minMajor) {
    return installed(minMajor)
        .or(() -> attempt("conda-forge", () -> fromCondaForge(minMajor)))
        .or(() -> attempt("Debian's packages", () -> fromDebian(minMajor)));
  }

  ServerException notFound(int minMajor) {
    return new ServerException(
        "PostgreSQL "
            + minMajor
            + " or newer is needed. Install its server programs (initdb, postgres, pg_ctl and"
            + " pg_basebackup) and put them on the PATH, or install micromamba, or start Docker."
            + failures.stream().map(failure -> "\n" + failure).collect(Collectors.joining()));
  }

  private Optional<PostgresPrograms> attempt(
      String source, Supplier<Optional<PostgresPrograms>> fetch) {
    try {
      return fetch.get();
    } catch (ServerException e) {
      failures.add("Tried " + source + ": " + e.getMessage());
      return Optional.empty();
    }
  }

  private static Optional<PostgresPrograms> installed(int minMajor) {
    Stream<Path> packaged =
        Stream.of("/usr/lib/postgresql", "/usr", "/opt/homebrew/opt", "/usr/local/opt")
            .flatMap(parent -> Folders.list(Path.of(parent)).stream())
            .filter(folder -> folder.toString().matches(".*(postgresql|pgsql).*"))
            .map(folder -> folder.resolve("bin"));
    return Stream.concat(Programs.searchPath().stream(), packaged)
        .flatMap(bin -> PostgresPrograms.in(bin.toAbsolutePath(), Map.of()).stream())
        .filter(programs -> programs.major() >= minMajor)
        .max(Comparator.comparingInt(PostgresPrograms::major));
  }

  private static Optional<PostgresPrograms> fromCondaForge(int minMajor) {
    if (Programs.find("micromamba").isEmpty()) {
      return Optional.empty();
    }
    int major = Math.max(minMajor, FETCHED_MAJOR);
    Path prefix =
        Cache.install(
            "conda-postgresql-" + major,
            target -> {
              System.err.println("Fetching PostgreSQL " + major + " from conda-forge to " + target);
              Programs.run(
                  "micromamba",
                  "create",
                  "--yes",
                  "--quiet",
                  "--root-prefix=" + Cache.folder().resolve("mamba"),
                  "--prefix=" + target,
                  "--override-channels",
                  "--channel=conda-forge",
                  "postgresql=" + major);
            });
    return PostgresPrograms.in(prefix.resolve("bin"), Map.of());
  }

  /** Unpacks the packages instead of installing them, which needs no root and starts no service. */
  static Optional<PostgresPrograms> fromDebian(int minMajor) {
    if (Programs.find("apt-get").isEmpty()) {
      return Optional.empty();
    }
    Matcher server = DEBIAN_SERVER.matcher(Programs.run(apt("apt-cache", "depends", "postgresql")));
    if (!server.find()) {
      throw new ServerException("apt knows no PostgreSQL server. Run `apt-get update`.");
    }
    int major = Integer.parseInt(server.group(1));
    if (major < minMajor) {
      return Optional.empty();
    }
    Path root = Cache.install("debian-postgresql-" + major, target -> unpack(major, target));
    String libraries =
        Stream.of("usr/lib", "lib")
            .flatMap(lib -> Folders.list(root.resolve(lib)).stream())
            .map(Path::toString)
            .filter(folder -> folder.contains("-linux-gnu"))
            .collect(Collectors.joining(":"));
    return PostgresPrograms.in(
        root.resolve("usr/lib/postgresql/" + major + "/bin"), Map.of("LD_LIBRARY_PATH", libraries));
  }

  private static void unpack(int major, Path target) {
    System.err.println("Fetching PostgreSQL " + major + " from Debian's packages to " + target);
    String server = "postgresql-" + major;
    ProcessBuilder download = apt("apt-get", "download", server, "postgresql-client-" + major);
    Programs.run(apt("apt-get", "install", "--simulate", "--no-install-recommends", server))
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

  private static ProcessBuilder apt(String... command) {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("LC_ALL", "C");
    return builder;
  }
}
