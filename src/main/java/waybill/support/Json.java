package waybill.support;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** JSON as Waybill stores it: decimals keep their digits, and times are ISO 8601. */
public final class Json {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .addModule(new JavaTimeModule())
          .addModule(new SimpleModule().setSerializerModifier(new NoCamelObjects()))
          .build();

  /**
   * The getters of an exchange lead through the whole engine and its secrets. They end in a stack
   * overflow, which can leave one of Camel's locks taken for good.
   */
  private static final class NoCamelObjects extends BeanSerializerModifier {
    @Override
    public List<BeanPropertyWriter> changeProperties(
        SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> properties) {
      if (bean.getBeanClass().getName().matches("(org\\.apache\\.camel|waybill\\.durable)\\..*")) {
        throw new IllegalArgumentException(
            "an object of the type " + bean.getBeanClass().getName() + " cannot be stored or sent");
      }
      return properties;
    }
  }

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ArrayNode array() {
    return MAPPER.createArrayNode();
  }

  /** Reads JSON that Waybill wrote. */
  public static JsonNode parse(String json) {
    try {
      return MAPPER.readTree(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static JsonNode of(@Nullable Object value) {
    if (value instanceof String text) {
      return TextNode.valueOf(text);
    }
    return value instanceof JsonNode node ? node : MAPPER.valueToTree(value);
  }

  /** Converts the JSON to Java maps, lists and plain values. */
  public static Object plain(JsonNode node) {
    return MAPPER.convertValue(node, Object.class);
  }

  public static String text(JsonNode node) {
    try {
      return MAPPER.writeValueAsString(node);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A value as text in a URL, a header or a form. A number is written in plain digits. */
  public static String asText(JsonNode value) {
    return value.isFloatingPointNumber() ? value.decimalValue().toPlainString() : value.asText();
  }

  /** Parses the text, or gives a missing node if the text is not JSON. */
  public static JsonNode parseOrMissing(String text) {
    try {
      return parse(text);
    } catch (UncheckedIOException notJson) {
      return MissingNode.getInstance();
    }
  }
}
