package waybill.connect.destination;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.utils.URIUtils;
import waybill.base.UrlText;
import waybill.connect.account.AddressParser;
import waybill.durable.Hold;

/** The links that a service gives, such as that to a list's next page. */
final class ReplyLinks {
  private static final Pattern LINK = Pattern.compile("<([^>]*+)>((?:\"[^\"]*+\"|[^,\"<])*+)");
  private static final Pattern RELATIONS =
      Pattern.compile("(?i);\\s*+rel\\s*+=\\s*+(?:\"([^\"]*+)\"|([\\w.-]++))");
  private static final Pattern NOT_IN_URI = Pattern.compile("[ \"<>\\\\^`{|}]");

  private ReplyLinks() {}

  /**
   * The full URL of the reply's Link with {@code rel="next"}. A link that cannot be resolved is
   * returned as it was written.
   */
  static Optional<String> next(Reply reply, URI called) {
    Optional<String> links = reply.header("Link");
    if (links.isEmpty()) {
      return links;
    }
    return LINK.matcher(links.get())
        .results()
        .filter(
            link ->
                RELATIONS
                    .matcher(link.group(2))
                    .results()
                    .limit(1)
                    .anyMatch(
                        rel ->
                            requireNonNullElse(rel.group(1), rel.group(2))
                                .matches("(?i)(.*\\s)?next(\\s.*)?")))
        .findFirst()
        .map(link -> resolve(called, link.group(1)).map(URI::toString).orElse(link.group(1)));
  }

  /** The link as a full http or https URL, if it is a URL at all. */
  static Optional<URI> resolve(URI base, String link) {
    try {
      String escaped =
          NOT_IN_URI
              .matcher(link.strip())
              .replaceAll(character -> UrlText.encode(character.group()));
      return Optional.of(AddressParser.web(URIUtils.resolve(base, URI.create(escaped)).toString()));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /**
   * Resolves a link that is to be called. Holds the step unless the link is on the base's origin,
   * because the call carries the destination's credentials.
   */
  static URI follow(URI base, String link) {
    URI url =
        resolve(base, link)
            .filter(any -> link.contains("/") || link.contains("?"))
            .orElseThrow(
                () ->
                    new Hold(
                        "the link to follow is not a URL. To send a page's token or number, use query."));
    if (!AddressParser.origin(url).equals(AddressParser.origin(base))) {
      throw new Hold(
          "the link to follow is on "
              + AddressParser.origin(url)
              + ", but the destination is on "
              + AddressParser.origin(base));
    }
    return url;
  }
}
