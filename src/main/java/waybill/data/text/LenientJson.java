package waybill.data.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import waybill.base.Json;
import waybill.durable.Hold;

/**
 * Parses JSON with Jackson, and forgives mistakes that have only one meaning, such as single
 * quotes, bare keys and trailing commas.
 */
public final class LenientJson {
  public static final int LARGEST = 1 << 20;

  static final int DEEPEST = 50;
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_SINGLE_QUOTES)
          .enable(JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES)
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(DEEPEST).build())
          .build();
  private static final ExpectedFields NO_FIELDS = new ExpectedFields(List.of("\0"));

  private LenientJson() {}

  /** Parses exactly one JSON value. The bytes are UTF-8 unless a byte-order mark says otherwise. */
  public static JsonNode parse(byte[] json) {
    return parse(json, NO_FIELDS);
  }

  static JsonNode parse(byte[] json, ExpectedFields fields) {
    return parse(PartText.decode(json, "UTF-8"), fields);
  }

  /**
   * Parses one JSON value, whose objects look keys up ignoring case. The expected fields get the
   * route's spelling, and a number in such a field becomes text with exactly its digits.
   */
  static JsonNode parse(String json, ExpectedFields fields) {
    if (json.length() > LARGEST / 3 && json.getBytes(UTF_8).length > LARGEST) {
      throw tooLarge();
    }
    try (JsonParser parser = FACTORY.createParser(json)) {
      if (parser.nextToken() == null) {
        throw new Hold("there is no JSON");
      }
      JsonNode value = value(parser, fields);
      if (parser.nextToken() != null) {
        throw new Hold("there is more than one JSON value");
      }
      return value;
    } catch (JsonEOFException e) {
      throw cutOff();
    } catch (StreamConstraintsException e) {
      throw new Hold(
          "the JSON is nested more than " + DEEPEST + " deep, or has a huge number or key");
    } catch (JsonProcessingException e) {
      int at = (int) Math.min(json.length(), Math.max(0, e.getLocation().getCharOffset()));
      throw new Hold(
          "the JSON cannot be read near "
              + whole(json.substring(Math.max(0, at - 20), Math.min(json.length(), at + 10))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Hold tooLarge() {
    return new Hold("the JSON is larger than 1 MB");
  }

  static Hold cutOff() {
    return new Hold("the JSON is cut off: a closing quote or brace is missing");
  }

  private static JsonNode value(JsonParser parser, ExpectedFields fields) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(parser, fields);
      case START_ARRAY -> {
        ArrayNode array = Json.array();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          array.add(value(parser, fields));
        }
        yield array;
      }
      case VALUE_STRING -> TextNode.valueOf(whole(parser.getText()));
      case VALUE_NUMBER_INT -> BigIntegerNode.valueOf(parser.getBigIntegerValue());
      case VALUE_NUMBER_FLOAT -> DecimalNode.valueOf(parser.getDecimalValue());
      case VALUE_TRUE, VALUE_FALSE -> BooleanNode.valueOf(parser.getBooleanValue());
      default -> NullNode.getInstance();
    };
  }

  private static String whole(String text) {
    if (text.indexOf('\uFFFD') >= 0) {
      throw new Hold(
          "characters in the JSON were lost, in \""
              + text
              + "\". It may not be in the character set that it names. Send it as UTF-8.");
    }
    return text;
  }

  private static ObjectNode object(JsonParser parser, ExpectedFields fields) throws IOException {
    ObjectNode object =
        new ObjectNode(JsonNodeFactory.instance, new TreeMap<>(String.CASE_INSENSITIVE_ORDER));
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      Optional<String> field = fields.match(whole(parser.currentName()));
      String key = field.orElse(parser.currentName());
      if (object.has(key)) {
        throw new Hold("the JSON has the key " + key + " more than once");
      }
      boolean number = parser.nextToken().isNumeric();
      object.set(
          key,
          number && field.isPresent() ? TextNode.valueOf(parser.getText()) : value(parser, fields));
    }
    return object;
  }
}
