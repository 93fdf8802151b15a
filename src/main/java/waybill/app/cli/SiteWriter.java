package waybill.app.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import waybill.app.RouteFolder;
import waybill.app.SiteLoader;
import waybill.base.settings.Misconfigured;

/** Writes the files that a site starts from. It overwrites nothing. */
record SiteWriter(PrintStream out) {
  private static final String SETTINGS = SiteLoader.SETTINGS_FILE.toString();

  private static final String IGNORED =
      """

      # Waybill's passwords, database and backups
      /application.properties
      /.env
      /*.env
      /secrets/
      /data/
      /*.zip
      """;

  /** The settings, a sample mail, the routes with their cases, and the lines for a .gitignore. */
  void init(Path folder) throws IOException {
    Map<Path, String> files = new LinkedHashMap<>();
    Stream.of(SETTINGS, "sample.eml")
        .forEach(name -> files.put(folder.resolve(name), "/site/" + name));
    files.putAll(routesIn(folder.resolve("routes")));
    write(files);
    Files.writeString(
        folder.resolve(".gitignore"),
        IGNORED,
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.setPosixFilePermissions(
          folder.resolve(SETTINGS), PosixFilePermissions.fromString("rw-------"));
    }
    out.printf(
        "Made the site %s. Run waybill in that folder, and the database will be there too.%nNext: fill in %s, and run \"waybill check\".%n",
        folder, SETTINGS);
  }

  void routes(Path folder) throws IOException {
    Map<Path, String> files = routesIn(folder);
    write(files);
    files.keySet().forEach(out::println);
  }

  private static Map<Path, String> routesIn(Path folder) {
    return RouteFolder.builtIn().stream()
        .collect(
            toMap(folder::resolve, name -> "/routes/" + name, (one, other) -> one, TreeMap::new));
  }

  private static void write(Map<Path, String> resources) throws IOException {
    Optional<Path> taken = resources.keySet().stream().filter(Files::exists).findFirst();
    if (taken.isPresent()) {
      throw new Misconfigured(taken.get() + " exists. Nothing was written; name another folder.");
    }
    for (Map.Entry<Path, String> file : resources.entrySet()) {
      Files.createDirectories(requireNonNull(file.getKey().toAbsolutePath().getParent()));
      try (InputStream in = requireNonNull(SiteWriter.class.getResourceAsStream(file.getValue()))) {
        Files.copy(in, file.getKey());
      }
    }
  }
}
