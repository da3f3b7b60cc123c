import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/**
 * Gathers the licences and notices of an archive's jars from the local Maven repository. The
 * arguments are that repository, and then pairs of a class path file and a folder to fill.
 */
final class ThirdParty {
  private static final Pattern LEGAL_FILE =
      Pattern.compile("(?i)(?!.*\\.class$).*(licen[cs]e|notice|copying)[^/]*");

  /** Texts for the jars that carry none, in a folder for each artifact. */
  private static final Path SUPPLIED = Path.of("src/licenses");

  private static final Path APACHE_TEXT = Path.of("../LICENSE");
  private static final String HEAD =
      """
      # Third-party libraries

      Each jar in `lib/` that is not Lakeferry's own, with the licences that its POM declares. The jars are unchanged, and
      their sources are in the Maven repository under the same coordinates. A folder here holds each one's texts and notices.

      | Jar | Coordinates | Licences |
      |---|---|---|
      """;

  private final Path repository;

  private ThirdParty(Path repository) {
    this.repository = repository;
  }

  public static void main(String[] arguments) throws Exception {
    ThirdParty thirdParty = new ThirdParty(Path.of(arguments[0]).toRealPath());
    for (int i = 1; i < arguments.length; i += 2) {
      thirdParty.gather(Path.of(arguments[i]), Path.of(arguments[i + 1]));
    }
  }

  private void gather(Path classPath, Path output) throws Exception {
    delete(output);
    StringBuilder index = new StringBuilder(HEAD);
    List<Path> jars =
        Arrays.stream(Files.readString(classPath).strip().split(File.pathSeparator))
            .map(Path::of)
            .sorted(Comparator.comparing(Path::getFileName))
            .toList();
    for (Path listed : jars) {
      Path jar = listed.toRealPath();
      if (jar.startsWith(repository) && !jar.startsWith(repository.resolve("io/lakeferry"))) {
        index.append(describe(jar, output));
      }
    }
    Files.writeString(output.resolve("README.md"), index, UTF_8);
  }

  private String describe(Path jar, Path output) throws Exception {
    Path artifactFolder = jar.getParent().getParent();
    String version = jar.getParent().getFileName().toString();
    String artifact = artifactFolder.getFileName().toString();
    String group =
        repository.relativize(artifactFolder.getParent()).toString().replace(File.separator, ".");
    List<String> licenses = declaredLicenses(group, artifact, version);

    Path folder = output.resolve(jar.getFileName().toString().replaceFirst("\\.jar$", ""));
    Files.createDirectories(folder);
    extractLegalFiles(jar, folder);
    for (Path text : list(SUPPLIED.resolve(artifact))) {
      Files.copy(text, folder.resolve(text.getFileName()), StandardCopyOption.REPLACE_EXISTING);
    }
    if (!Files.exists(folder.resolve("LICENSE"))
        && !Files.exists(folder.resolve("LICENSE.txt"))
        && licenses.stream().anyMatch(name -> name.contains("Apache"))) {
      Files.copy(APACHE_TEXT, folder.resolve("LICENSE"));
    }
    return "| %s | %s:%s:%s | %s |\n"
        .formatted(jar.getFileName(), group, artifact, version, String.join("; ", licenses));
  }

  private static void extractLegalFiles(Path jar, Path folder) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (LEGAL_FILE.matcher(entry.getName()).matches()) {
          String flat = entry.getName().replaceFirst("^META-INF/", "").replace('/', '-');
          try (InputStream text = zip.getInputStream(entry)) {
            Files.copy(text, folder.resolve(flat), StandardCopyOption.REPLACE_EXISTING);
          }
        }
      }
    }
  }

  /** A POM without licences inherits its parent's. */
  private List<String> declaredLicenses(String group, String artifact, String version)
      throws Exception {
    Path pom =
        repository
            .resolve(Path.of(group.replace('.', '/'), artifact, version))
            .resolve(artifact + "-" + version + ".pom");
    Element project =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(pom.toFile())
            .getDocumentElement();
    List<String> names =
        children(project, "licenses").stream()
            .flatMap(licenses -> children(licenses, "license").stream())
            .map(license -> text(license, "name"))
            .toList();
    List<Element> parents = children(project, "parent");
    if (!names.isEmpty() || parents.isEmpty()) {
      return names;
    }
    Element parent = parents.get(0);
    return declaredLicenses(
        text(parent, "groupId"), text(parent, "artifactId"), text(parent, "version"));
  }

  private static String text(Element element, String child) {
    return children(element, child).stream()
        .map(found -> found.getTextContent().strip().replaceAll("\\s+", " "))
        .findFirst()
        .orElse("");
  }

  private static List<Element> children(Element parent, String name) {
    List<Element> found = new ArrayList<>();
    for (Node node = parent.getFirstChild(); node != null; node = node.getNextSibling()) {
      if (node instanceof Element element && element.getTagName().equals(name)) {
        found.add(element);
      }
    }
    return found;
  }

  private static List<Path> list(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.toList();
    }
  }

  private static void delete(Path path) throws IOException {
    for (Path child : list(path)) {
      delete(child);
    }
    Files.deleteIfExists(path);
  }
}
