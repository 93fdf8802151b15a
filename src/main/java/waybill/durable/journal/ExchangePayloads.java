package waybill.durable.journal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.NoTypeConversionAvailableException;
import org.apache.camel.StreamCache;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.base.settings.Settings;
import waybill.durable.Hold;
import waybill.durable.dispatch.SecretRedactor;
import waybill.durable.queue.JoinResults;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;

/** What crosses from one step to the next: the body, its Content-Type, and the variables. */
public final class ExchangePayloads {
  /** The variable that names the key of the run that a hand-off starts. */
  public static final String RUN_KEY = "runKey";

  /** The variables that Waybill sets anew on each attempt, whatever a route did with them. */
  private static final Set<String> SET_ANEW = Set.of("runId", RUN_KEY, "attempt", "unclearAt");

  private static final String ORIGIN = "WaybillOrigin";

  /** Marks a stored variable that holds bytes. No variable that crosses a hand-off has a colon. */
  private static final String BYTES = "bytes:";

  private static final String LITERAL_TEXT = "WaybillLiteralText";
  private static final String NO_TYPE = "*/*";

  private static final int LARGEST_RESULT = 2 << 20;
  private static final int LARGEST_VARIABLES = 16 << 20;

  /** Each value of a tree takes over 100 bytes of memory. */
  private static final int MOST_VALUES = 500_000;

  private ExchangePayloads() {}

  public static Payload of(Exchange exchange) {
    Payload payload = of(exchange, exchange.getMessage().getBody(), variables(exchange));
    String type = exchange.getMessage().getHeader(Exchange.CONTENT_TYPE, String.class);
    // The next step may send the JSON as the form, or under the type, that this one has named.
    return marked(exchange, type == null ? payload : withType(payload, type));
  }

  /** The variables alone. */
  public static Payload withoutBody(Exchange exchange) {
    return of(exchange, null, variables(exchange));
  }

  /**
   * The body alone, as it leaves: in the charset that its Content-Type names. Holds the step if
   * that charset lacks one of its characters.
   */
  public static Payload bodyOf(Exchange exchange) {
    Payload payload = ofValue(exchange, exchange.getMessage().getBody());
    String type = exchange.getMessage().getHeader(Exchange.CONTENT_TYPE, String.class);
    boolean isJson = payload.form() == Payload.Form.JSON && BodyText.namesJson(type);
    if (!(isJson || payload.form() == Payload.Form.TEXT) || !BodyText.namesOtherThanUtf8(type)) {
      return payload;
    }
    String text = new String(payload.body(), UTF_8);
    try {
      byte[] bytes = BodyText.encode(isJson ? Json.inAscii(text) : text, type);
      return new Payload(payload.form(), type, bytes, "{}");
    } catch (IllegalArgumentException e) {
      throw new Hold(String.valueOf(e.getMessage()));
    }
  }

  /**
   * The body alone, for a reader that takes all text for UTF-8. Bytes in another charset that their
   * type names are converted. Throws {@link IllegalArgumentException} if they are not in it.
   */
  public static Payload bodyInUtf8(Exchange exchange) {
    Payload payload = ofValue(exchange, exchange.getMessage().getBody());
    String type = payload.contentType();
    if (!BodyText.namesOtherThanUtf8(type) && !BodyText.beginsWithMark(payload.body())) {
      return payload;
    }
    return withType(
        payload.form() == Payload.Form.BYTES
            ? payload.withBody(BodyText.decode(payload.body(), type).getBytes(UTF_8))
            : payload,
        BodyText.inUtf8(type));
  }

  /** The body alone, for another step: as a signal, or as a branch's result. */
  public static Payload bodyToKeep(Exchange exchange) {
    try {
      return marked(exchange, bodyInUtf8(exchange));
    } catch (IllegalArgumentException notText) {
      return ofValue(exchange, exchange.getMessage().getBody());
    }
  }

  /**
   * The body as JSON, for a reader that takes any. Holds the step if it has more than 8 MB to
   * parse.
   */
  public static JsonNode jsonOf(Exchange exchange) {
    Object body = exchange.getMessage().getBody();
    if (body instanceof JsonNode
        || body instanceof Map
        || body instanceof Collection
        || (body instanceof String text && isLiteralText(exchange, text))) {
      return Json.of(body);
    }
    Payload payload = bodyToKeep(exchange);
    if (payload.body().length > Json.LARGEST) {
      throw new Hold("the body is larger than 8 MB, the limit for JSON");
    }
    return payload.asJson();
  }

  public static Payload ofValue(Exchange exchange, @Nullable Object value) {
    return of(exchange, value, "{}");
  }

  /** Gives the body's digest. A body that cannot be stored is digested by its string form. */
  public static String digestOfBody(Exchange exchange) {
    try {
      return Digest.of(ofValue(exchange, exchange.getMessage().getBody()).body());
    } catch (IllegalArgumentException e) {
      return Digest.of(String.valueOf(exchange.getMessage().getBody()));
    }
  }

  public static String digestOfVariables(Exchange exchange) {
    return Digest.of(storableVariables(exchange));
  }

  /** The variables that a step keeps, as a JSON object. Holds the step if one cannot be stored. */
  public static String variables(Exchange exchange) {
    return variables(
        exchange,
        name -> {
          throw new Hold(
              "the variable "
                  + name
                  + " cannot be stored. Variables must be text, bytes or JSON, and together may have 500,000 values and 16 MB, which is 12 MB of files. Remove it, or pass a file as the body.");
        });
  }

  /** Gives the variables as a JSON object, and leaves out any that cannot be stored. */
  public static String storableVariables(Exchange exchange) {
    return variables(exchange, name -> {});
  }

  private static String variables(Exchange exchange, Consumer<String> unstorable) {
    Map<String, @Nullable Object> all = new TreeMap<>(exchange.getVariables());
    RunFacts facts = exchange.getProperty(ORIGIN, RunFacts.class);
    // The run's row has these facts, so they are stored only where a route has changed them.
    if (facts != null) {
      facts.byName.forEach(
          (name, fact) -> {
            all.putIfAbsent(name, null);
            all.remove(name, fact);
          });
    }
    ObjectNode variables = Json.object();
    all.forEach(
        (name, value) -> {
          try {
            if (SET_ANEW.contains(name) || name.contains(":")) {
              return;
            } else if (value instanceof byte[] || value instanceof StreamCache) {
              add(BYTES + name, Json.object().binaryNode(bytes(value)), variables);
            } else {
              add(name, Json.of(value), variables);
            }
          } catch (IllegalArgumentException e) {
            unstorable.accept(name);
          }
        });
    return variables.isEmpty() ? "{}" : Json.text(variables);
  }

  private static void add(String name, JsonNode value, ObjectNode to) {
    boolean fits =
        Json.weight(to) + Json.weight(value) <= LARGEST_VARIABLES
            && valuesIn(to) + valuesIn(value) <= MOST_VALUES;
    to.set(name, Settings.check(fits, value));
  }

  private static int valuesIn(JsonNode json) {
    int values = json.size();
    for (JsonNode part : json) {
      values += valuesIn(part);
    }
    return values;
  }

  /** The variables that come from the run's row. */
  private record RunFacts(Map<String, @Nullable String> byName) {}

  private static RunFacts facts(RunOrigin origin) {
    Map<String, @Nullable String> facts = new HashMap<>();
    facts.put("receivedAt", origin.receivedAt().toString());
    facts.put("sender", origin.sender());
    facts.put("subject", origin.subject());
    facts.put("replyTo", origin.sender());
    return new RunFacts(facts);
  }

  private static Payload of(Exchange exchange, @Nullable Object body, String variables) {
    String type = exchange.getMessage().getHeader(Exchange.CONTENT_TYPE, String.class);
    if (body == null) {
      return new Payload(Payload.Form.NONE, type, new byte[0], variables);
    }
    if (body instanceof String text) {
      return new Payload(Payload.Form.TEXT, type, text.getBytes(UTF_8), variables);
    }
    if (body instanceof JsonNode
        || body instanceof Map
        || body instanceof Collection
        || body instanceof Number
        || body instanceof Boolean) {
      byte[] json = Json.bytes(Json.of(body));
      return new Payload(Payload.Form.JSON, "application/json", json, variables);
    }
    if (body instanceof byte[] || body instanceof StreamCache) {
      return new Payload(Payload.Form.BYTES, type, bytes(body), variables);
    }
    try {
      byte[] bytes =
          exchange.getContext().getTypeConverter().mandatoryConvertTo(byte[].class, exchange, body);
      return new Payload(Payload.Form.BYTES, type, bytes, variables);
    } catch (NoTypeConversionAvailableException e) {
      throw new IllegalArgumentException(
          "a body of the type " + body.getClass().getName() + " cannot be stored or sent");
    }
  }

  /** The bytes of an array or of a stream's cache, which stays readable. */
  public static byte[] bytes(Object body) {
    if (!(body instanceof StreamCache cache)) {
      return (byte[]) body;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      cache.reset();
      cache.writeTo(bytes);
      cache.reset();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /** Notes that the body, if it is a text, stays one even if it looks like JSON. */
  public static void markLiteralText(Exchange exchange) {
    if (exchange.getMessage().getBody() instanceof String text) {
      exchange.setProperty(LITERAL_TEXT, text);
    }
  }

  public static boolean isLiteralText(Exchange exchange, String text) {
    return text.equals(exchange.getProperty(LITERAL_TEXT));
  }

  /** Lets the payload say that its text is not JSON, where a reader could take it for that. */
  private static Payload marked(Exchange exchange, Payload payload) {
    return exchange.getMessage().getBody() instanceof String text
            && isLiteralText(exchange, text)
            && !Json.parseOrMissing(text).isMissingNode()
        ? withType(payload, requireNonNullElse(payload.contentType(), NO_TYPE) + BodyText.LITERAL)
        : payload;
  }

  private static Payload unmarked(Payload payload) {
    String type = payload.contentType();
    if (type == null || !type.endsWith(BodyText.LITERAL)) {
      return payload;
    }
    String own = type.substring(0, type.length() - BodyText.LITERAL.length());
    return withType(payload, own.equals(NO_TYPE) ? null : own);
  }

  private static Payload withType(Payload payload, @Nullable String type) {
    return new Payload(payload.form(), type, payload.body(), payload.variables());
  }

  /**
   * Gives the body that a step ends with. A body that is too large or cannot be stored becomes
   * {@link Payload#OVERSIZED}, because failing here would repeat work that is done.
   */
  static Payload lastBody(Exchange exchange) {
    if (exchange.getMessage().getBody() instanceof JsonNode json
        && Json.weight(json) > LARGEST_RESULT) {
      return Payload.OVERSIZED;
    }
    try {
      Payload body = bodyToKeep(exchange);
      return body.body().length > LARGEST_RESULT ? Payload.OVERSIZED : body;
    } catch (IllegalArgumentException e) {
      return Payload.OVERSIZED;
    }
  }

  /**
   * Gives the step's last body with its secrets hidden, to be stored as the run's result. A text
   * with an approver's code or link is left out.
   */
  static Payload result(Payload body, SecretRedactor redaction) {
    String text = new String(body.body(), UTF_8);
    if (body.form() == Payload.Form.TEXT && redaction.hasOwnSecret(text)) {
      return new Payload(Payload.Form.NONE, null, new byte[0], "{}");
    }
    String hidden = redaction.inResult(text);
    Payload result = unmarked(hidden.equals(text) ? body : body.withBody(hidden.getBytes(UTF_8)));
    // A text that a route has made still has the type of the step's input.
    return body.form() == Payload.Form.TEXT
            && BodyText.namesJson(result.contentType())
            && Json.parseOrMissing(hidden).isMissingNode()
        ? withType(result, "text/plain; charset=UTF-8")
        : result;
  }

  public static void restoreBody(Exchange exchange, Payload payload) {
    Message message = exchange.getMessage();
    message.setBody(value(payload.form(), payload.body()));
    message.removeHeader(Exchange.CONTENT_TYPE);
    String type = unmarked(payload).contentType();
    if (type != null) {
      message.setHeader(Exchange.CONTENT_TYPE, type);
    }
    if (!Objects.equals(type, payload.contentType())) {
      markLiteralText(exchange);
    }
  }

  /** Gives an exchange the payload and the facts of its run. */
  public static void restore(Exchange exchange, Payload payload, RunOrigin origin) {
    restoreBody(exchange, payload);
    RunFacts facts = facts(origin);
    exchange.setProperty(ORIGIN, facts);
    exchange.setVariable(RUN_KEY, origin.key());
    facts.byName.forEach(exchange::setVariable);
    if (!payload.variables().equals("{}")) {
      for (Map.Entry<String, JsonNode> variable : Json.parse(payload.variables()).properties()) {
        String name = variable.getKey();
        if (name.startsWith(BYTES)) {
          exchange.setVariable(
              name.substring(BYTES.length()),
              Base64.getDecoder().decode(variable.getValue().asText()));
        } else {
          exchange.setVariable(name, Json.value(variable.getValue()));
        }
      }
    }
  }

  public static @Nullable Object value(Payload.Form form, byte[] body) {
    return switch (form) {
      case NONE -> null;
      case BYTES -> body;
      case TEXT -> new String(body, UTF_8);
      case JSON -> Json.parse(body);
      case OVERSIZED ->
          throw new Hold(
              "the results for this join are too large: each may have 2 MB, and all together "
                  + (JoinResults.LARGEST >> 20)
                  + " MB. End each branch with a smaller body.");
    };
  }
}
