package waybill.durable.patterns;

import static java.util.Objects.requireNonNullElse;

import java.net.URISyntaxException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.util.URISupport;
import waybill.base.settings.Settings;

/**
 * An endpoint as a route names it.
 *
 * @param path what follows the scheme, such as a step's name or an SQL statement
 */
public record EndpointUri(String text, String scheme, String path, Map<String, String> options) {
  private static final Pattern PARTS =
      Pattern.compile("(?s)(?:([\\w+.-]+):/*)?((?:\\{\\{.*?}}|[^?])*+)\\??(.*)");

  public static EndpointUri of(String text) {
    Matcher parts = PARTS.matcher(text.strip());
    Settings.check(parts.matches(), text);
    Map<String, String> options = new LinkedHashMap<>();
    try {
      URISupport.parseQuery(parts.group(3), true, true)
          .forEach((name, value) -> options.put(name, String.valueOf(value).replace("%3A", ":")));
    } catch (URISyntaxException e) {
      options.clear(); // Camel names the mistake when it builds the route
    }
    return new EndpointUri(text, requireNonNullElse(parts.group(1), ""), parts.group(2), options);
  }

  /** Without its options, such as {@code durable:lead}. */
  public String name() {
    return scheme + ":" + path;
  }

  /** The option's value, or empty. */
  public String option(String key) {
    return options.getOrDefault(key, "");
  }
}
