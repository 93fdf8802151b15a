package waybill.base.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The operator's {@code application.properties}: UTF-8, with values taken literally. */
public final class SettingsFile {
  /** What programs write into such files, and the mark that continues a list on the next line. */
  private static final Pattern ESCAPE =
      Pattern.compile("\\\\([\\\\:=#!]|u\\p{XDigit}{4})|(?<=[,; ])\\\\$");

  /**
   * How other programs refer to a variable or a setting. A password may have a short ${x} by
   * chance.
   */
  private static final Pattern EXPRESSION =
      Pattern.compile("^\\$\\{.*}$|\\$\\{[A-Za-z_][\\w.-]{2,}(:.*)?}");

  private static final Pattern FOR_PROFILE = Pattern.compile("(?i)[%_][\\w,-]+[._]waybill[._]");
  private static final String NO_PROFILES =
      " is for a profile, and Waybill has none. Give each site its own application.properties, as docs/installing.md shows.";

  private SettingsFile() {}

  /** The file's entries, or none if there is no such file. */
  public static Map<String, String> read(Path file) {
    try {
      return Files.exists(file) ? parse(file.toString(), Files.readAllBytes(file)) : Map.of();
    } catch (IOException e) {
      throw new Misconfigured(file + " cannot be read: " + e);
    }
  }

  public static Map<String, String> parse(String name, byte[] content) {
    Properties properties = new Properties();
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(content)).toString();
      properties.load(
          new StringReader(
              text.replace("\uFEFF", "")
                  .lines()
                  .map(SettingsFile::keepingBackslashes)
                  .collect(joining("\n"))));
    } catch (CharacterCodingException e) {
      throw new Misconfigured(name + " is not UTF-8 text. Save it as UTF-8.");
    } catch (IOException | IllegalArgumentException e) {
      throw new Misconfigured(name + " cannot be read: " + e.getMessage());
    }
    Map<String, String> entries = new TreeMap<>();
    properties.forEach((key, value) -> entries.put(key.toString(), value.toString().strip()));
    entries.forEach((key, value) -> requireMeantLiterally(name, key, value));
    return entries;
  }

  private static void requireMeantLiterally(String file, String name, String value) {
    requireNoProfile(name);
    if (isOwn(name) && EXPRESSION.matcher(value).find()) {
      throw new Misconfigured(
          "%s in %s has a ${...}, but values are taken as they are. Set the environment variable %s instead, or put a secret into a file and name that in %s-file."
              .formatted(
                  name,
                  file,
                  Settings.canonical(name).toUpperCase(Locale.ROOT).replace('.', '_'),
                  name));
    }
  }

  /** Refuses a name such as {@code %prod.waybill.crm.url}. */
  public static void requireNoProfile(String name) {
    if (FOR_PROFILE.matcher(name).lookingAt()) {
      throw new Misconfigured(name + NO_PROFILES);
    }
  }

  /** Refuses files such as {@code application-prod.properties} in the folder. */
  public static void requireNoProfileFiles(Path folder) {
    try (DirectoryStream<Path> files =
        Files.newDirectoryStream(folder, "application-*.properties")) {
      for (Path file : files) {
        throw new Misconfigured(file.getFileName() + NO_PROFILES);
      }
    } catch (IOException e) {
      throw new Misconfigured(folder.toAbsolutePath() + " cannot be read: " + e);
    }
  }

  /** A line with a backslash that is no escape, as in {@code CORP\leads}, was typed with none. */
  private static String keepingBackslashes(String line) {
    return ESCAPE.matcher(line).replaceAll("").contains("\\") ? line.replace("\\", "\\\\") : line;
  }

  /** The names in the file that are Waybill's own. */
  public static List<String> ownNames(Map<String, String> entries) {
    return entries.keySet().stream().filter(SettingsFile::isOwn).toList();
  }

  public static boolean isOwn(String name) {
    return Settings.canonical(name).startsWith("waybill.");
  }
}
