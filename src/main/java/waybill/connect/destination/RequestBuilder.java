package waybill.connect.destination;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.Json;
import waybill.base.NamedFile;
import waybill.base.Recent;
import waybill.base.UrlEncodedForm;
import waybill.data.xml.XmlWriter;
import waybill.durable.Hold;
import waybill.durable.journal.BodyOrigin;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.queue.Payload;

/** Makes the request that a message stands for. */
record RequestBuilder(ServiceConventions dialect, URI base, CallOptions options) {
  private static final Pattern NOT_SENT =
      Pattern.compile("(?i)camel.*|host|connection|content-length|transfer-encoding|breadcrumbid");
  private static final Recent<String, Boolean> IS_SENT =
      new Recent<>(name -> !NOT_SENT.matcher(name).matches());
  private static final Pattern NOT_FROM_JSON = Pattern.compile("(?i)multipart/.*|[^;]*xml.*");

  Request of(Exchange exchange) {
    Map<String, String> headers = headers(exchange.getMessage());
    String type = headers.remove(Exchange.CONTENT_TYPE);
    byte[] body = new byte[0];
    JsonNode source = null;
    if (options.method().startsWith("P")
        || (options.method().equals("DELETE")
            && BodyOrigin.isRequest(exchange, options.url()::uses))) {
      Payload payload;
      try {
        JsonNode json =
            type == null || BodyText.namesJson(type) ? NullNode.getInstance() : jsonIn(exchange);
        Optional<Payload> made =
            json.isContainerNode() ? madeOf(json, requireNonNull(type)) : Optional.empty();
        source = made.isPresent() ? json : null;
        payload = made.orElseGet(() -> encoded(ExchangePayloads.bodyOf(exchange), type));
      } catch (IllegalArgumentException unwritable) {
        throw new Hold(String.valueOf(unwritable.getMessage()));
      }
      body = payload.body();
      if (body.length > 0) {
        headers.put(Exchange.CONTENT_TYPE, requireNonNull(payload.contentType()));
      }
    }
    return new Request(
        options.method(), options.url().below(base, exchange), headers, body, source);
  }

  private Map<String, String> headers(Message message) {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(dialect.headers());
    message
        .getHeaders()
        .forEach(
            (name, value) -> {
              if (value != null && !(value instanceof NullNode) && IS_SENT.get(name)) {
                headers.put(name, text(name, value));
              }
            });
    return headers;
  }

  private static String text(String header, Object value) {
    String text = value.toString();
    if (value instanceof JsonNode || value instanceof Number) {
      JsonNode json = Json.of(value);
      text = json.isContainerNode() ? Json.text(json) : Json.asText(json);
    }
    for (int i = 0; i < text.length(); i++) {
      if (Character.isISOControl(text.charAt(i)) || text.charAt(i) > 0xFF) {
        throw new Hold("the header " + header + " holds a character that HTTP cannot carry");
      }
    }
    return text;
  }

  /** The body as JSON, or a null if it is too large to be any. */
  private static JsonNode jsonIn(Exchange exchange) {
    Object body = exchange.getMessage().getBody();
    boolean mayBeJson =
        body instanceof byte[] bytes
            ? bytes.length <= Json.LARGEST
            : !(body instanceof String text) || text.length() <= Json.LARGEST;
    return mayBeJson ? ExchangePayloads.jsonOf(exchange) : NullNode.getInstance();
  }

  /**
   * The object as a file's own bytes, as a multipart form or as XML, if the type asks for one of
   * these.
   */
  private static Optional<Payload> madeOf(JsonNode json, String type) {
    String bare = type.replaceFirst("(?s);.*", "").strip();
    if (json.size() <= 3
        && (bare.equalsIgnoreCase(NamedFile.ANY_TYPE)
            || bare.equalsIgnoreCase(json.path("type").asText()))) {
      return NamedFile.ifTyped(json).map(file -> bytes(type, file.content()));
    } else if (bare.equalsIgnoreCase(FormBody.MULTIPART)) {
      return Optional.of(FormBody.multipart(json));
    }
    return BodyText.namesXml(type)
        ? Optional.of(bytes(type, XmlWriter.write(json, type)))
        : Optional.empty();
  }

  /** The body's bytes as the type asks for them, with that type or else the body's own. */
  private Payload encoded(Payload payload, @Nullable String type) {
    boolean isJson = payload.form() == Payload.Form.JSON;
    boolean asForm = UrlEncodedForm.isType(type);
    if (asForm
        || (dialect.form()
            && (type == null ? payload.form() != Payload.Form.BYTES : BodyText.namesJson(type)))) {
      JsonNode json = Json.parseOrMissing(BodyText.decode(payload.body(), payload.contentType()));
      if (isJson || json.isContainerNode()) {
        String formType = asForm ? requireNonNull(type) : UrlEncodedForm.TYPE;
        return bytes(formType, FormBody.of(json, formType).getBytes(UTF_8));
      }
    }
    if (type == null) {
      return bytes(ownType(payload), payload.body());
    } else if (isJson && NOT_FROM_JSON.matcher(type).matches()) {
      throw new Hold("the body is JSON, but its Content-Type is " + type);
    }
    return bytes(
        type,
        isJson && !BodyText.namesJson(type)
            ? BodyText.encode(new String(payload.body(), UTF_8), type)
            : payload.body());
  }

  private static String ownType(Payload payload) {
    return switch (payload.form()) {
      case JSON -> "application/json";
      case TEXT ->
          Json.parseOrMissing(new String(payload.body(), UTF_8)).isContainerNode()
              ? "application/json"
              : "text/plain; charset=utf-8";
      default -> "application/octet-stream";
    };
  }

  private static Payload bytes(String type, byte[] body) {
    return new Payload(Payload.Form.BYTES, type, body, "{}");
  }
}
