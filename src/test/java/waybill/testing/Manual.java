package waybill.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The manual's examples, so that tests run what users copy. */
public final class Manual {
  private Manual() {}

  /** The YAML block that begins with the comment {@code # routes/NAME.camel.yaml}. */
  public static String example(String page, String name) {
    try {
      Matcher block =
          Pattern.compile("(?s)```yaml\n(# routes/" + name + "\\.camel\\.yaml\n.*?)```")
              .matcher(Files.readString(Path.of("docs", page)));
      assertThat(block.find()).as("the example %s in %s", name, page).isTrue();
      return block.group(1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
