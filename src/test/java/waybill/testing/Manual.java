package waybill.testing;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The manual's examples, so that tests run what users copy. */
public final class Manual {
  private static final Pattern FILE = Pattern.compile("(?s)```yaml\n(# routes/(\\S+)\n.*?)```");

  private Manual() {}

  /**
   * Each YAML block that begins with a comment such as {@code # routes/NAME.camel.yaml}, by that
   * file's name.
   */
  public static Map<String, String> files(String page) {
    try {
      return FILE.matcher(Files.readString(Path.of("docs", page)))
          .results()
          .collect(toMap(block -> block.group(2), block -> block.group(1)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The route file with that name. */
  public static String example(String page, String name) {
    Map<String, String> files = files(page);
    assertThat(files).containsKey(name + ".camel.yaml");
    return files.get(name + ".camel.yaml");
  }

  /** The block of text that the page says to save under that name. */
  public static String text(String page, String file) throws IOException {
    Matcher block =
        Pattern.compile("(?s)`routes/" + file + "`:\\s*```text\n(.*?)```")
            .matcher(Files.readString(Path.of("docs", page)));
    assertThat(block.find()).as("%s in %s", file, page).isTrue();
    return block.group(1);
  }
}
