package waybill.app.cases;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import waybill.base.settings.Settings;
import waybill.connect.destination.Reply;

/** One entry under a case's {@code replies}. */
final class ScriptedReply {
  private final String to;
  private final String method;
  private final String path;
  private final Optional<String> after;
  private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final int status;
  private final String body;
  private final boolean blip;
  private int timesLeft;

  ScriptedReply(CaseEntry entry) {
    entry.only("to", "method", "path", "after", "times", "blip", "status", "headers", "body");
    to = entry.required("to");
    method = entry.optional("method").orElse("*").toUpperCase(Locale.ROOT);
    path = entry.optional("path").orElse("*");
    after = entry.optional("after");
    timesLeft = entry.parsed("times", "a whole number", Integer::valueOf).orElse(Integer.MAX_VALUE);
    headers.put(
        "Content-Type",
        entry.json().path("body").isTextual() ? "text/plain; charset=utf-8" : "application/json");
    headers.putAll(entry.texts("headers"));
    status =
        entry
            .parsed(
                "status",
                "an HTTP status such as 503",
                text -> Settings.check(text.matches("[2-5]\\d\\d"), Integer.valueOf(text)))
            .orElse(200);
    body = entry.body("{}");
    blip =
        entry
            .parsed(
                "blip",
                "true or false",
                text -> Settings.check(text.matches("true|false"), text.equals("true")))
            .orElse(false);
  }

  String to() {
    return to;
  }

  /**
   * A path without a question mark fits any query. The effects are those that calls have had so
   * far.
   */
  boolean fits(JsonNode call, List<StandIns.Arrival> effects) {
    String target = call.path("path").asText();
    return timesLeft > 0
        && to.equals(call.path("to").asText())
        && Expectation.matches(method, call.path("method").asText())
        && Expectation.matches(
            path, path.contains("?") ? target : target.replaceFirst("(?s)\\?.*", ""))
        && after
            .map(
                earlier ->
                    effects.stream()
                        .anyMatch(
                            effect -> Expectation.matches(to + " " + earlier, effect.label())))
            .orElse(true);
  }

  Reply answer() {
    return OfflineTransport.reply(status, headers, body);
  }

  /** Whether it is a failure that the call's quick redeliveries meet too. */
  boolean lasts() {
    return !blip && status >= 400;
  }

  void use() {
    timesLeft--;
  }
}
