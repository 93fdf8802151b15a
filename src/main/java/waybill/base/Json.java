package waybill.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.JsonGeneratorDelegate;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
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
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.NumericNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.ser.BeanPropertyWriter;
import com.fasterxml.jackson.databind.ser.BeanSerializerModifier;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** JSON as Waybill stores it: decimals keep their digits, and times are ISO 8601. */
public final class Json {
  /** The most bytes of others' JSON that are parsed. A tree takes many times their memory. */
  public static final int LARGEST = 8 << 20;

  /** Enough for the base64 of the largest file. */
  private static final int LONGEST_TEXT = 70_000_000;

  private static final ObjectMapper MAPPER = newMapper();

  /** Writes numbers in plain digits. One that is too long for that stays as it came. */
  private static final class PlainDigits extends JsonGeneratorDelegate {
    PlainDigits(JsonGenerator generator) {
      super(generator, false);
    }

    @Override
    public void writeNumber(BigDecimal number) throws IOException {
      super.writeNumber(PlainDecimal.fits(number) ? PlainDecimal.of(number) : number);
    }

    @Override
    public void writeNumber(double number) throws IOException {
      if (Double.isFinite(number)) {
        writeNumber(BigDecimal.valueOf(number));
      } else {
        super.writeNumber(number);
      }
    }
  }

  /**
   * The getters of an exchange lead through the whole engine and its secrets. They end in a stack
   * overflow, which can leave one of Camel's locks taken for good.
   */
  private static final class NoCamelObjects extends BeanSerializerModifier {
    @Override
    public List<BeanPropertyWriter> changeProperties(
        SerializationConfig config, BeanDescription bean, List<BeanPropertyWriter> properties) {
      if (bean.getBeanClass()
          .getName()
          .matches("(org\\.apache\\.camel|waybill\\.durable(?!\\.(queue|history)))\\..*")) {
        throw new IllegalArgumentException(
            "an object of the type " + bean.getBeanClass().getName() + " cannot be stored or sent");
      }
      return properties;
    }
  }

  private Json() {}

  /** A mapper with the settings of this class, for a caller that adds its own. */
  public static ObjectMapper newMapper() {
    JsonFactory factory =
        JsonFactory.builder()
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .streamReadConstraints(
                StreamReadConstraints.builder().maxStringLength(LONGEST_TEXT).build())
            .addDecorator((own, generator) -> new PlainDigits(generator))
            .build();
    return JsonMapper.builder(factory)
        .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
        .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
        .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
        .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
        .addModule(new JavaTimeModule())
        .addModule(new SimpleModule().setSerializerModifier(new NoCamelObjects()))
        .build();
  }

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
    } catch (NumberFormatException e) {
      throw new UncheckedIOException(new IOException(e)); // an exponent that fits no int
    }
  }

  /** Reads JSON that Waybill wrote in UTF-8. */
  public static JsonNode parse(byte[] json) {
    if (json.length <= LARGEST) {
      return parse(new String(json, UTF_8));
    }
    try (JsonParser parser = new LongTexts(json)) {
      return MAPPER.readTree(parser);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Takes a text without escapes, such as a file's content, straight from the bytes. Jackson's
   * buffers would need four times its size.
   */
  private static final class LongTexts extends JsonParserDelegate {
    private final byte[] json;

    LongTexts(byte[] json) throws IOException {
      super(MAPPER.createParser(json));
      this.json = json;
    }

    @Override
    public String getText() throws IOException {
      int start = (int) currentTokenLocation().getByteOffset() + 1;
      int end = start;
      while (end < json.length && json[end] != '"' && json[end] != '\\') {
        end++;
      }
      return json[start - 1] == '"' && end < json.length && json[end] == '"'
          ? new String(json, start, end - start, UTF_8)
          : super.getText();
    }
  }

  public static JsonNode of(@Nullable Object value) {
    if (value instanceof String text) {
      return TextNode.valueOf(text);
    } else if (value instanceof Boolean flag) {
      return BooleanNode.valueOf(flag);
    }
    return value instanceof JsonNode node ? node : MAPPER.valueToTree(value);
  }

  /** Converts the JSON to Java maps, lists and plain values. */
  public static Object plain(JsonNode node) {
    return MAPPER.convertValue(node, Object.class);
  }

  /**
   * A single value as Java's own, which Simple and SQL understand. An object or list stays JSON.
   */
  public static @Nullable Object value(JsonNode value) {
    return switch (value.getNodeType()) {
      case NULL -> null;
      case STRING -> value.textValue();
      case BOOLEAN -> value.booleanValue();
      case NUMBER -> number(value);
      default -> value;
    };
  }

  private static Number number(JsonNode value) {
    if (value.isIntegralNumber() && value.canConvertToInt()) {
      return value.intValue();
    } else if (value.isIntegralNumber() && value.canConvertToLong()) {
      return value.longValue();
    }
    BigDecimal number = value.decimalValue();
    return PlainDecimal.fits(number) ? PlainDecimal.of(number) : number;
  }

  /** The JSON on several lines, for a person to read. */
  public static String indented(JsonNode node) {
    try {
      return MAPPER.writerWithDefaultPrettyPrinter().writeValueAsString(node);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String text(JsonNode node) {
    try {
      return MAPPER.writeValueAsString(node);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static byte[] bytes(JsonNode node) {
    try {
      return weight(node) > LARGEST
          ? ExactBytes.of(out -> MAPPER.writeValue(out, node))
          : MAPPER.writeValueAsBytes(node);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** About how many bytes the texts and files in the value have as JSON. */
  public static long weight(JsonNode value) {
    long bytes =
        value instanceof BinaryNode file
            ? file.binaryValue().length * 4L / 3
            : value.isTextual() ? value.asText().length() : 0;
    for (JsonNode part : value) {
      bytes += weight(part);
    }
    return bytes;
  }

  /** The same JSON with an escape for each character beyond ASCII, so that it fits any charset. */
  public static String inAscii(String json) {
    StringBuilder ascii = new StringBuilder();
    json.chars()
        .forEach(c -> ascii.append(c < 0x80 ? Character.toString(c) : "\\u%04x".formatted(c)));
    return ascii.toString();
  }

  /** A value as text in a URL, a header or a form. A number is written in plain digits. */
  public static String asText(JsonNode value) {
    return value instanceof NumericNode number && number.isFloatingPointNumber() && !number.isNaN()
        ? PlainDecimal.of(number.decimalValue()).toString()
        : value.asText();
  }

  /** A value as a person reads it: nothing for a null, and a list or an object as JSON. */
  public static String shown(JsonNode value) {
    return value.isContainerNode() ? text(value) : value.isNull() ? "" : asText(value);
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
