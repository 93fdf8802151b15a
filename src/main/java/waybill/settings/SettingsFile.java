package waybill.settings;

import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** The operator's {@code application.properties}: UTF-8, with values taken literally. */
public final class SettingsFile {
  private SettingsFile() {}

  /** The file's entries, or none if there is no such file. */
  public static Map<String, String> read(Path file) {
    Map<String, String> entries = new TreeMap<>();
    if (Files.exists(file)) {
      Properties properties = new Properties();
      try {
        properties.load(new StringReader(Files.readString(file).replace("\uFEFF", "")));
      } catch (CharacterCodingException e) {
        throw new Misconfigured(file + " is not UTF-8 text. Save it as UTF-8.");
      } catch (IOException | IllegalArgumentException e) {
        throw new Misconfigured(file + " cannot be read: " + e);
      }
      properties.forEach((name, value) -> entries.put(name.toString(), value.toString().strip()));
    }
    return entries;
  }

  /** The names in the file that are Waybill's own. */
  public static List<String> ownNames(Map<String, String> entries) {
    return entries.keySet().stream().filter(SettingsFile::isOwn).toList();
  }

  public static boolean isOwn(String name) {
    return Settings.canonical(name).startsWith("waybill.");
  }
}
