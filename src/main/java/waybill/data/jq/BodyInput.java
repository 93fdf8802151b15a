package waybill.data.jq;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.node.ValueNode;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.base.PlainDecimal;
import waybill.durable.ExpressionFailure;
import waybill.durable.journal.ExchangePayloads;

/**
 * A message's body as jq's input. A body that is not JSON stops only an expression that takes it
 * for JSON, so a route can still ask for its type, or work on variables alone.
 */
final class BodyInput {
  private static final int EXCERPT = 80;

  /** Stops an expression in a way that neither try nor a question mark catches. */
  static final class Stop extends RuntimeException {
    final ExpressionFailure.Kind kind;

    Stop(ExpressionFailure.Kind kind, String reason) {
      super(reason, null, false, false);
      this.kind = kind;
    }
  }

  /** Stands for a body that is not JSON. */
  private static final class NotJson extends ValueNode {
    private final JsonNodeType type;
    private final @Nullable String text;
    private final transient Supplier<Stop> stop;

    /** The text is null unless the body may be read as a string. */
    NotJson(JsonNodeType type, @Nullable String text, Supplier<Stop> stop) {
      this.type = type;
      this.text = text;
      this.stop = stop;
    }

    @Override
    public JsonNodeType getNodeType() {
      return type;
    }

    @Override
    public JsonToken asToken() {
      return isNull() ? JsonToken.VALUE_NULL : JsonToken.VALUE_STRING;
    }

    @Override
    public String asText() {
      if (text == null) {
        throw stop.get();
      }
      return text;
    }

    @Override
    public String textValue() {
      return asText();
    }

    @Override
    public void serialize(JsonGenerator json, SerializerProvider provider) throws IOException {
      json.writeString(asText());
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      return type.hashCode();
    }
  }

  private BodyInput() {}

  /** The type is the Content-Type that came with the value, if any did. */
  static JsonNode read(Exchange exchange, @Nullable Object value, @Nullable String type) {
    if (value instanceof String text) {
      // The type may be that of an earlier body, so it proves nothing against a text.
      return ExchangePayloads.isLiteralText(exchange, text)
          ? plain(text, null)
          : jsonOr(text, type, () -> plain(text, null));
    } else if (!(value instanceof byte[] || value instanceof StreamCache)) {
      return Json.of(value);
    }
    byte[] bytes = ExchangePayloads.bytes(value);
    if (bytes.length > Json.LARGEST) {
      return unreadable("the body is larger than 8 MB, the limit for jq");
    }
    String text;
    try {
      text = BodyText.decode(bytes, type);
    } catch (IllegalArgumentException e) {
      return unreadable(String.valueOf(e.getMessage()));
    }
    if (text.isBlank()) {
      return new NotJson(
          JsonNodeType.NULL,
          null,
          () -> new Stop(ExpressionFailure.Kind.EMPTY_BODY, "the body is empty, not JSON"));
    }
    return jsonOr(
        text,
        type,
        () -> BodyText.namesJson(type) ? unreadable(described(text, type)) : plain(text, type));
  }

  /** Only its type can say that a body such as 123 is JSON. An object or a list is beyond doubt. */
  private static JsonNode jsonOr(String text, @Nullable String type, Supplier<JsonNode> otherwise) {
    JsonNode json = Json.parseOrMissing(text.startsWith("\uFEFF") ? text.substring(1) : text);
    return json.isContainerNode() || (!json.isMissingNode() && BodyText.namesJson(type))
        ? json
        : otherwise.get();
  }

  private static JsonNode plain(String text, @Nullable String type) {
    return new NotJson(JsonNodeType.STRING, text, () -> stop(described(text, type)));
  }

  private static JsonNode unreadable(String reason) {
    return new NotJson(JsonNodeType.STRING, null, () -> stop(reason));
  }

  private static String described(String text, @Nullable String type) {
    String excerpt = text.length() > EXCERPT ? text.substring(0, EXCERPT) + "..." : text;
    return (BodyText.namesJson(type)
            ? "the body is not JSON, though its type is " + type
            : "the body is not JSON but " + (type == null ? "text" : type))
        + ": "
        + Causes.line(excerpt);
  }

  static Stop stop(String reason) {
    return new Stop(ExpressionFailure.Kind.UNUSABLE, reason);
  }

  /** Stops if the value is a body that is not JSON. */
  static JsonNode requireJson(JsonNode value) {
    if (value instanceof NotJson body) {
      throw body.stop.get();
    }
    return value;
  }

  /** Stops if the value is a body that is neither JSON nor text. */
  static JsonNode requireReadable(JsonNode value) {
    return value instanceof NotJson body ? TextNode.valueOf(body.asText()) : value;
  }

  /** Stops if the value holds anything that cannot leave as JSON with plain digits. */
  static JsonNode requireWritable(JsonNode value) {
    if (value.isContainerNode()) {
      JqLimits.count();
      value.forEach(BodyInput::requireWritable);
    } else if (value.isNumber() && !ExactArithmetic.isExact(value)) {
      throw stop(value.asText() + " is not a number that JSON can hold");
    } else if (value.isBigDecimal()) {
      PlainDecimal.bounded(value.decimalValue());
    }
    return requireReadable(value);
  }
}
