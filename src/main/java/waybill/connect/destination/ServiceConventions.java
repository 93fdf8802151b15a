package waybill.connect.destination;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.Json;
import waybill.base.UrlEncodedForm;
import waybill.base.UrlText;
import waybill.base.settings.Settings;
import waybill.durable.journal.JournaledCall;

/**
 * What a service expects of every call.
 *
 * @param form whether JSON bodies are sent as forms
 * @param idempotencyHeader where a POST or PATCH carries its key
 * @param idempotencyField the path to the field of the body by which the service knows a repeat
 * @param noEffect the statuses with which the service has surely changed nothing
 * @param newKeyAfter500 whether the service replays a 500 for the same key, so that a retry needs a
 *     new key
 * @param retryHeader the header in which a reply says, by true or false, whether to retry
 */
public record ServiceConventions(
    Map<String, String> headers,
    boolean form,
    @Nullable String idempotencyHeader,
    List<String> idempotencyField,
    Set<Integer> noEffect,
    boolean newKeyAfter500,
    @Nullable String retryHeader) {

  static final ServiceConventions PLAIN =
      new ServiceConventions(Map.of(), false, null, List.of(), Set.of(), false, null);

  static ServiceConventions from(Settings group) {
    if (group.flag("new-key-after-500")) {
      group.required("idempotency-header");
    }
    if (group.optional("idempotency-header").isPresent()
        && group.optional("idempotency-field").isPresent()) {
      group.fault(
          "idempotency-field",
          "cannot be used with idempotency-header: keep the one that the service reads");
    }
    return new ServiceConventions(
        group
            .parsed(
                "headers", "Name: value pairs, separated by commas", ServiceConventions::headers)
            .orElse(Map.of()),
        group.choice("body", "json", "form").equals("form"),
        group.optional("idempotency-header").orElse(null),
        group
            .parsed(
                "idempotency-field",
                "a field's name, such as externalId or meta.id",
                text ->
                    Settings.check(
                        text.matches("[^.\\s\"',]+(\\.[^.\\s\"',]+)*"),
                        List.of(text.split("\\.", -1))))
            .orElse(List.of()),
        group
            .parsed("no-effect", "statuses, such as 500,502", ServiceConventions::statuses)
            .orElse(Set.of()),
        group.flag("new-key-after-500"),
        group.optional("retry-header").orElse(null));
  }

  private static Map<String, String> headers(String text) {
    Map<String, String> headers = new HashMap<>();
    for (String header : Settings.listOf(text)) {
      String[] parts = header.split(":", 2);
      headers.put(parts[0].strip(), Settings.check(parts.length == 2, parts)[1].strip());
    }
    return headers;
  }

  private static Set<Integer> statuses(String text) {
    return Settings.listOf(text).stream()
        .map(status -> Integer.valueOf(Settings.check(status.matches("[345]\\d\\d"), status)))
        .collect(toSet());
  }

  /** Whether a call that failed with this status may still have had its effect. */
  public boolean leavesDoubt(int status) {
    return HttpStatuses.leavesDoubt(status) && !noEffect.contains(status);
  }

  Optional<Boolean> saysRetry(Reply reply) {
    if (newKeyAfter500 && reply.status() == 500) {
      return Optional.empty(); // "do not retry" applies only to the key that got the 500
    }
    return Optional.ofNullable(retryHeader).flatMap(reply::header).map(Boolean::valueOf);
  }

  /** Whether the settings say how the service recognises a repeat. */
  boolean declaresKey() {
    return idempotencyHeader != null || !idempotencyField.isEmpty();
  }

  /** The key that the route has put into the declared header or field. */
  public Optional<String> ownKey(Request request) {
    if (!request.mayDouble()) {
      return Optional.empty();
    }
    return (idempotencyHeader != null
            ? Optional.ofNullable(request.headers().get(idempotencyHeader))
            : idempotencyField.isEmpty() ? Optional.<String>empty() : field(request))
        .filter(key -> !key.isBlank());
  }

  private Optional<String> field(Request request) {
    String text =
        request.source() != null || request.body().length > Json.LARGEST
            ? ""
            : BodyText.orGarbled(request.body(), request.headers().get("Content-Type"));
    if (UrlEncodedForm.isType(request.headers().get("Content-Type"))) {
      String name =
          idempotencyField.get(0)
              + idempotencyField.stream().skip(1).map(part -> "[" + part + "]").collect(joining());
      return Stream.of(text.split("&"))
          .map(pair -> pair.split("=", 2))
          .filter(pair -> pair.length == 2 && List.of(name, UrlText.encode(name)).contains(pair[0]))
          .map(pair -> pair[1].replaceAll("\\+|%20", " "))
          .findFirst();
    }
    JsonNode value = requireNonNullElse(request.source(), Json.parseOrMissing(text));
    for (String name : idempotencyField) {
      value = value.path(name);
    }
    return Optional.of(value).filter(key -> key.isTextual() || key.isNumber()).map(Json::asText);
  }

  /** Whether Waybill adds a key of its own to a request that has none. */
  boolean takesKey(Request request) {
    return idempotencyHeader != null && request.mayDouble();
  }

  Request keyed(Request request, JournaledCall call) {
    return takesKey(request) && ownKey(request).isEmpty()
        ? request.with(Map.of(requireNonNull(idempotencyHeader), call.key("")))
        : request;
  }
}
