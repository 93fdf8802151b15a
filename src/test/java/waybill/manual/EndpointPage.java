package waybill.manual;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import waybill.durable.Sets;

/** Writes docs/endpoints.md. */
final class EndpointPage {
  private static final String INTRODUCTION =
      """
      # Endpoint reference

      These are the endpoints that Waybill adds to Camel, with all their options. [Writing routes](routes.md#endpoints)
      explains how to use them. Options follow a `?` with `&` between them, or stand under `parameters:`. A time has a unit,
      as in `30s`, `10m`, `2h` or `5d`.

      Each endpoint also lists the values that it sets. A hand-off passes variables on, but no properties. A route may not set
      a reserved variable, nor put a secret property into a log, a title or a cause.
      """;

  private EndpointPage() {}

  static String of(List<Endpoint> endpoints) {
    StringBuilder page = new StringBuilder(INTRODUCTION);
    for (Endpoint endpoint : endpoints) {
      for (Endpoint.Side side : Endpoint.Side.values()) {
        if (endpoint.worksAs(side)) {
          page.append(
                  "\n## `%s: %s`\n\n%s"
                      .formatted(
                          side.word(), endpoint.declared().syntax(), endpoint.path().description()))
              .append(
                  endpoint.actions().size() < 2
                      ? ""
                      : "\nIt is one of " + code(endpoint.actions()) + ".")
              .append('\n')
              .append(table(endpoint.optionsOn(side)))
              .append(
                  side == Endpoint.Side.FROM || !endpoint.worksAs(Endpoint.Side.FROM)
                      ? values(endpoint.sets())
                      : "");
        }
      }
    }
    return page.toString();
  }

  private static String table(List<Endpoint.Option> options) {
    return options.isEmpty()
        ? ""
        : options.stream()
            .map(EndpointPage::row)
            .collect(
                joining(
                    "",
                    "\n| Option | Value | Default | Meaning |\n| --- | --- | --- | --- |\n",
                    ""));
  }

  private static String values(List<Sets> sets) {
    return sets.isEmpty()
        ? ""
        : sets.stream()
            .map(
                value ->
                    "| `%s` | %s | %s%s |\n"
                        .formatted(
                            value.name(),
                            value.kind().name().toLowerCase(Locale.ROOT).replace('_', ' '),
                            value.description(),
                            value.by().length == 0
                                ? ""
                                : " It is set by " + code(List.of(value.by())) + "."))
            .collect(joining("", "\n| Sets | Kind | Meaning |\n| --- | --- | --- |\n", ""));
  }

  private static String row(Endpoint.Option option) {
    String given = option.declared().defaultValue();
    String usual = given.isEmpty() && option.type() == boolean.class ? "false" : given;
    return "| `%s` | %s | %s | %s%s |\n"
        .formatted(
            option.name(),
            value(option),
            option.required() ? "required" : usual.isEmpty() ? "none" : code(List.of(usual)),
            option.declared().description().replace("|", "\\|"),
            option.actions().isEmpty() ? "" : " It is for " + code(option.actions()) + ".");
  }

  private static String value(Endpoint.Option option) {
    return !option.choices().isEmpty()
        ? code(option.choices())
        : Map.<Class<?>, String>of(
                boolean.class,
                "`true`, `false`",
                int.class,
                "number",
                Duration.class,
                "time",
                List.class,
                "list")
            .getOrDefault(option.type(), "text");
  }

  private static String code(List<String> words) {
    return words.stream().collect(joining("`, `", "`", "`"));
  }
}
