package waybill.durable.patterns;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Refuses routes that set a mail header which outbox: would drop, or that build a mail's HTML from
 * text which outbox: would not escape.
 */
final class MailRules {
  private static final Pattern MAIL_HEADER =
      Pattern.compile("(?i)to|cc|bcc|from|subject|reply-to|in-reply-to|references");

  private MailRules() {}

  /** The header that the node sets, if it only makes sense for a mail. */
  static Optional<String> mailHeaderSetBy(RouteNode node) {
    return node.all()
        .filter(part -> node.name().startsWith("setHeader") && part.name().equals("setHeader"))
        .filter(
            part ->
                MAIL_HEADER.matcher(part.option("name")).matches()
                    || (part.option("name").equalsIgnoreCase("Content-Type")
                        && part.all().anyMatch(value -> value.text().contains("text/html"))))
        .map(part -> part.option("name"))
        .findFirst();
  }

  /**
   * Gives the reason to refuse this send to outbox:, if any. {@code header} is a mail header that
   * the route has set, and that no other call has used since.
   */
  static Optional<String> refusal(RouteGraph graph, EndpointUri outbox, @Nullable String header) {
    if (header != null) {
      return Optional.of(
          "the header "
              + header
              + " does not reach this mail. Remove it, and use the options to, cc, subject, reply and html of outbox:.");
    }
    String template = outbox.option("html");
    List<RouteNode> setters =
        graph.routes().stream()
            .flatMap(route -> route.tree().all())
            .filter(
                node ->
                    !node.name().equals("setVariables")
                        && node.variablesSet().anyMatch(template::equals))
            .toList();
    boolean constant =
        !setters.isEmpty()
            && setters.stream()
                .allMatch(
                    node ->
                        node.children().stream()
                            .anyMatch(value -> value.name().equals("constant")));
    return template.isEmpty() || constant
        ? Optional.empty()
        : Optional.of(
            "the variable "
                + template
                + " must be set with constant, so that no sender's text is taken for HTML. In it, {name} is that variable, escaped.");
  }
}
