package waybill.data.text;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.durable.Hold;

/**
 * The objects in a text, with banners, signatures and other prose around them.
 *
 * @param wanted the distinct objects that have one of the fields
 * @param unrelated whether the text has an object with none of the fields
 * @param doubt why something that looks like the wanted JSON could not be read
 */
record JsonInText(List<ObjectNode> wanted, boolean unrelated, @Nullable Hold doubt) {
  static final JsonInText NOTHING = new JsonInText(List.of(), false, null);

  private static final int MOST_OBJECTS = 1000;

  /** Limits the characters scanned, because each unclosed brace is followed to the text's end. */
  private static final int MOST_SCANNED = 5 << 20;

  private static final String QUOTE =
      "[" + JsonRepair.DOUBLE_QUOTES + JsonRepair.SINGLE_QUOTES + "]";
  private static final Pattern OPENING =
      Pattern.compile("\\{\\s*+(?:(" + QUOTE + "|\\uFFFD)|(\\w++)\\s*+:|}|//)");

  /**
   * Matches a sign that the JSON goes on after its closing brace: a key or a second closing brace,
   * before the paragraph ends or another object begins.
   */
  private static final Pattern GOES_ON =
      Pattern.compile(
          "(?s)(?:(?!\\n\\n|\\{\\s*+"
              + QUOTE
              + ").){0,500}?"
              + QUOTE
              + "(?:\\w++"
              + QUOTE
              + "\\s*+:|\\s*+,?\\s*+})");

  /**
   * Invisible characters to remove. Zero-width joiners are kept after characters outside ASCII,
   * because Persian text and emoji need them.
   */
  private static final Pattern INVISIBLE =
      Pattern.compile(
          "[\\uFEFF\\u200B\\u200E\\u200F\\u202A-\\u202E\\u2060\\u2066-\\u2069\\u00AD\\r]"
              + "|(?<![^\\p{ASCII}\\u200C\\u200D])[\\u200C\\u200D]");

  private static final Pattern ODD_SPACE = Pattern.compile("[\\u00A0\\u2000-\\u200A\\u202F]");

  static JsonInText find(String raw, ExpectedFields fields) {
    String text = visible(raw);
    JsonInText found = NOTHING;
    Matcher opening = OPENING.matcher(text);
    int from = 0;
    int scanned = 0;
    for (int objects = 0; opening.find(from) && found.doubt() == null; objects++) {
      if (objects == MOST_OBJECTS) {
        return doubting(new Hold("the text has more than " + MOST_OBJECTS + " JSON objects"));
      }
      if (scanned > MOST_SCANNED) {
        return doubting(new Hold("the text has too many braces that are not closed"));
      }
      Candidate candidate = read(text, opening.start(), fields);
      scanned += candidate.end() - opening.start();
      boolean meant =
          opening.group(1) != null
              || (opening.group(2) != null && fields.match(opening.group(2)).isPresent());
      if (candidate.object() == null) {
        found = meant ? found.and(doubting(requireNonNull(candidate.failure()))) : found;
        from = opening.end();
      } else {
        found =
            found.and(
                judge(
                    candidate.object(),
                    fields,
                    GOES_ON.matcher(text).region(candidate.end(), text.length())));
        from = candidate.end();
      }
    }
    return found;
  }

  /**
   * The part of a text that may belong to its JSON, for a person to correct. It ends at the last
   * closing brace or, if the JSON seems to go on after that, at the end of the text.
   */
  static Optional<String> whole(String raw) {
    String text = visible(raw);
    Matcher opening = OPENING.matcher(text);
    if (!opening.find()) {
      return Optional.empty();
    }
    String rest = text.substring(opening.start());
    boolean balanced =
        rest.chars().filter(c -> c == '{').count() <= rest.chars().filter(c -> c == '}').count();
    int end = rest.lastIndexOf('}') + 1;
    boolean goesOn =
        !balanced
            || !isClosed(rest)
            || GOES_ON.matcher(rest).region(end, rest.length()).lookingAt();
    return Optional.of((goesOn ? rest : rest.substring(0, end)).strip());
  }

  /** Whether the first object has its closing brace. A brace inside a value does not count. */
  private static boolean isClosed(String json) {
    try {
      return !new JsonRepair(json, 0, false).json().isEmpty();
    } catch (Hold cutOff) {
      return false;
    }
  }

  /** The text without invisible characters, and with one kind of space. */
  static String visible(String raw) {
    return raw.chars().allMatch(c -> c < 0x7F && c != '\r')
        ? raw
        : ODD_SPACE.matcher(INVISIBLE.matcher(raw).replaceAll("")).replaceAll(" ");
  }

  private static JsonInText judge(ObjectNode object, ExpectedFields fields, Matcher rest) {
    if (!fields.anyIn(object)) {
      return new JsonInText(List.of(), true, null);
    }
    return rest.lookingAt()
        ? doubting(new Hold("the JSON goes on after its closing brace"))
        : new JsonInText(List.of(object), false, null);
  }

  private record Candidate(@Nullable ObjectNode object, int end, @Nullable Hold failure) {}

  /**
   * Reads the object at {@code start}. Quotes are first taken strictly, as in valid JSON, and only
   * if that fails as people type them.
   */
  private static Candidate read(String text, int start, ExpectedFields fields) {
    Hold failure = null;
    int end = start;
    for (boolean strictQuotes : List.of(true, false)) {
      JsonRepair repair = new JsonRepair(text, start, strictQuotes);
      try {
        return new Candidate(
            (ObjectNode) LenientJson.parse(repair.json(), fields), repair.end(), null);
      } catch (Hold e) {
        failure = e;
        end = Math.max(end, repair.end());
      }
    }
    return new Candidate(null, end, failure);
  }

  static JsonInText doubting(Hold doubt) {
    return new JsonInText(List.of(), false, doubt);
  }

  JsonInText and(JsonInText other) {
    return new JsonInText(
        Stream.concat(wanted.stream(), other.wanted.stream()).distinct().limit(2).toList(),
        unrelated || other.unrelated,
        doubt == null ? other.doubt : doubt);
  }

  JsonInText map(UnaryOperator<ObjectNode> change) {
    return new JsonInText(wanted.stream().map(change).distinct().toList(), unrelated, doubt);
  }

  boolean isEmpty() {
    return wanted.isEmpty() && doubt == null;
  }

  /** Returns the one wanted object, or throws the {@link Hold} that says why there is not one. */
  ObjectNode one(ExpectedFields fields, Supplier<Hold> noJson) {
    if (doubt != null) {
      throw doubt;
    }
    if (wanted.size() > 1) {
      throw new Hold("there is more than one JSON object. Send each in a mail of its own.");
    }
    if (wanted.isEmpty()) {
      throw unrelated ? fields.noneFound() : noJson.get();
    }
    return fields.require(wanted.get(0));
  }
}
