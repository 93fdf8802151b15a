package waybill.connect.destination;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import waybill.base.Json;
import waybill.base.UrlText;
import waybill.durable.Hold;

/**
 * A path and query below a destination's URL. Each {@code {name}} is a variable's value, encoded so
 * that it stays one value whatever it holds.
 *
 * @param follow empty, or the {@code {name}} of a link to call instead, which may be relative to
 *     the path
 */
record UrlTemplate(String path, String query, String follow) {
  private static final Pattern PART = Pattern.compile("\\{(\\w+)}|[^{]+");

  private static final Pattern NEXT_PARAMETER = Pattern.compile("\\s*,\\s*(?=[^,=\\s()'\"]+=|$)");
  private static final Pattern NOT_IN_URL =
      Pattern.compile("%(?!\\p{XDigit}{2})|[^\\w%.~:/?@!$&'()*+,;=-]+");

  UrlTemplate {
    if (!PART.matcher(path + query).replaceAll("").isEmpty() || (path + query).contains("${")) {
      throw new IllegalArgumentException("A path or query names a variable like this: /users/{id}");
    }
    if (!follow.matches("(\\{\\w+})?")) {
      throw new IllegalArgumentException(
          "follow names the variable with the link, like this: follow={next}");
    }
    if (!follow.isEmpty() && !query.isEmpty()) {
      throw new IllegalArgumentException("a link that is followed has its own query");
    }
  }

  /** The query that a route's option stands for. A comma before a name= begins a parameter. */
  static String queryOf(String option) {
    return String.join("&", NEXT_PARAMETER.split(option.strip()));
  }

  boolean uses(String variable) {
    return (path + query + follow).contains("{" + variable + "}");
  }

  URI below(URI base, Exchange exchange) {
    URI url = filled(base, exchange);
    return follow.isEmpty()
        ? url
        : ReplyLinks.follow(url, value(exchange, follow.substring(1, follow.length() - 1), true));
  }

  /** The path and the query alone, since a destination's own URL may be a secret. */
  String addition(Exchange exchange) {
    String origin = "http://unset.invalid";
    return filled(URI.create(origin), exchange).toString().substring(origin.length());
  }

  private URI filled(URI base, Exchange exchange) {
    if (path.isEmpty() && query.isEmpty()) {
      return base;
    }
    String filled = fill(path, exchange, true);
    if (Stream.of(filled.split("/")).anyMatch(part -> part.equals(".") || part.equals(".."))) {
      throw new Hold("a value for " + path + " is only dots, which would change the path");
    }
    String fullPath =
        path.isEmpty()
            ? base.getRawPath()
            : base.getRawPath().replaceAll("/+$", "") + "/" + filled.replaceAll("^/", "");
    String fullQuery =
        Stream.of(base.getRawQuery(), fill(query, exchange, false))
            .filter(part -> part != null && !part.isEmpty())
            .collect(joining("&"));
    return URI.create(
        base.getScheme()
            + "://"
            + base.getRawAuthority()
            + fullPath
            + (fullQuery.isEmpty() ? "" : "?" + fullQuery));
  }

  private static String fill(String template, Exchange exchange, boolean inPath) {
    return PART.matcher(template)
        .replaceAll(
            part ->
                Matcher.quoteReplacement(
                    part.group(1) == null
                        ? NOT_IN_URL
                            .matcher(part.group())
                            .replaceAll(text -> UrlText.encode(text.group()))
                        : UrlText.encode(value(exchange, part.group(1), inPath))));
  }

  private static String value(Exchange exchange, String variable, boolean inPath) {
    JsonNode value = Json.of(exchange.getVariable(variable));
    if (value.isContainerNode()) {
      throw new Hold(
          "the URL needs one value, but the variable " + variable + " is a list or an object");
    } else if (!value.isValueNode() || value.isNull() || (inPath && value.asText().isEmpty())) {
      throw new Hold("the URL needs the variable " + variable + ", which has no value");
    }
    return Json.asText(value);
  }
}
