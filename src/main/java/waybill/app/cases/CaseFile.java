package waybill.app.cases;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import waybill.base.Json;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.SettingsFile;

/** A file of test cases, such as {@code lead.test.yaml}. */
record CaseFile(Path path, Setup setup, List<CaseEntry> cases) {
  /** What a Waybill is started with. Files with the same setup share one. */
  record Setup(Map<String, String> settings, ZoneId zone) {}

  static CaseFile read(Path path) {
    try (InputStream in = Files.newInputStream(path)) {
      CaseEntry file =
          new CaseEntry(
                  Json.of(
                      new Load(LoadSettings.builder().setLabel(path.toString()).build())
                          .loadFromInputStream(in)),
                  "a test file")
              .only("cases", "settings", "zone");
      Map<String, String> settings = file.texts("settings");
      settings.keySet().stream()
          .filter(name -> !SettingsFile.isOwn(name))
          .findAny()
          .ifPresent(
              name -> {
                throw new Misconfigured("the setting " + name + " must begin with waybill.");
              });
      List<CaseEntry> cases = file.list("cases", "a case");
      if (cases.isEmpty()) {
        throw new Misconfigured("it has no cases.");
      }
      cases.forEach(
          each ->
              each.only("name", "at", "schedules", "replies", "steps", "expect").required("name"));
      return new CaseFile(
          path,
          new Setup(
              settings,
              file.parsed("zone", "a time zone such as Europe/Berlin", ZoneId::of)
                  .orElse(ZoneId.of("UTC"))),
          cases);
    } catch (IOException | YamlEngineException | Misconfigured e) {
      throw new Misconfigured(path + " cannot be read: " + e.getMessage());
    }
  }

  /** The named files, and those in the named folders. */
  static List<CaseFile> under(List<Path> places) throws IOException {
    List<CaseFile> files = new ArrayList<>();
    for (Path place : places) {
      if (!Files.exists(place)) {
        throw new Misconfigured(
            "There is no "
                + place
                + " here. Run this in a site's folder, which the command init makes.");
      }
      try (Stream<Path> all = Files.walk(place, FileVisitOption.FOLLOW_LINKS)) {
        all.filter(
                file ->
                    Files.isRegularFile(file)
                        && (file.equals(place) || file.toString().matches(".*\\.test\\.ya?ml")))
            .sorted()
            .map(CaseFile::read)
            .forEach(files::add);
      }
    }
    if (files.isEmpty()) {
      throw new Misconfigured(
          "There is no file named *.test.yaml in " + places.get(0) + ", so nothing was tested.");
    }
    return files;
  }
}
