package waybill.durable.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.text.Normalizer;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import waybill.base.Json;

/**
 * The words by which runs are found, whatever their case. A mail address is one word, and so is
 * each of its parts. In scripts without spaces, each character and each pair of characters is a
 * word.
 */
final class SearchWords {
  private static final int LONGEST = 300;
  private static final String UNSPACED = "\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsThai}ー";
  private static final Pattern TERM = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}\\p{M}._+'@-]*+");
  private static final Pattern PART =
      Pattern.compile(
          "([a-z0-9]++(?![^\\p{ASCII}]))|(["
              + UNSPACED
              + "]++)|[\\p{L}\\p{N}\\p{M}&&[^"
              + UNSPACED
              + "]]++");

  /** Invisible characters, and the dot that the Turkish capital I leaves in lower case. */
  private static final Pattern UNSEEN = Pattern.compile("\\p{Cf}|(?<=i)\\u0307");

  /** How JSON that cannot be parsed, or a URL, spells a character. */
  private static final Pattern ESCAPE = Pattern.compile("\\\\u(\\p{XDigit}{4})|\\\\[nrt]|%40");

  /**
   * What may cling to an address: text in a script without spaces, punctuation, or a possessive.
   */
  private static final Pattern AROUND_ADDRESS =
      Pattern.compile("^[" + UNSPACED + "]++(?!@)|'s?$|(?<![._+'-])[._+'-]++$");

  private static final Pattern ACCENT = Pattern.compile("[\\u0300-\\u036F]");

  private SearchWords() {}

  /** Gives the words of a query, all of which a run must have. A mail address is not split. */
  static Set<String> wanted(String query) {
    Set<String> words = new LinkedHashSet<>();
    read(query, true, words::add);
    return words;
  }

  /** Gives each word of the text. Of JSON, the values count and the names do not. */
  static void in(String text, Consumer<String> words) {
    JsonNode json = jsonIn(text);
    if (json.isContainerNode()) {
      inValues(json, words);
    } else {
      read(text, false, words);
      if (ESCAPE.matcher(text).find()) {
        read(ESCAPE.matcher(text).replaceAll(SearchWords::unescaped), false, words);
      }
    }
  }

  /** The object or list that the text spells, or else a missing node. */
  static JsonNode jsonIn(String text) {
    String bare = text.stripLeading();
    return bare.startsWith("{") || bare.startsWith("[")
        ? Json.parseOrMissing(bare)
        : MissingNode.getInstance();
  }

  /** The word as the search index has it. An erasure does not use this, so that it is exact. */
  static String withoutAccents(String word) {
    return word.chars().allMatch(each -> each < 128)
        ? word
        : Normalizer.normalize(
                ACCENT.matcher(Normalizer.normalize(word, Normalizer.Form.NFD)).replaceAll(""),
                Normalizer.Form.NFC)
            .replace('ø', 'o')
            .replace('ł', 'l')
            .replace('đ', 'd');
  }

  private static void inValues(JsonNode json, Consumer<String> words) {
    if (json.isArray()) {
      json.forEach(value -> inValues(value, words));
    } else if (json.isObject()) {
      for (Map.Entry<String, JsonNode> field : json.properties()) {
        if (field.getKey().contains("@")) { // a name that is an address is data too
          read(field.getKey(), false, words);
        }
        if (!field.getKey().startsWith("bytes:")) { // a stored variable in base64
          inValues(field.getValue(), words);
        }
      }
    } else if (json.isTextual() || json.isNumber()) {
      in(json.asText(), words);
    }
  }

  private static String unescaped(MatchResult escape) {
    return escape.group(1) != null
        ? Matcher.quoteReplacement(Character.toString(Integer.parseInt(escape.group(1), 16)))
        : escape.group().equals("%40") ? "@" : " ";
  }

  private static void read(String text, boolean isQuery, Consumer<String> words) {
    Consumer<String> add =
        word ->
            words.accept(
                word.length() > LONGEST
                    ? word.substring(0, word.offsetByCodePoints(0, LONGEST / 2))
                    : word);
    for (Matcher terms = TERM.matcher(folded(text)); terms.find(); ) {
      String term = terms.group();
      boolean isAddress = term.indexOf('@') > 0 && !term.endsWith("@");
      if (isAddress) {
        add.accept(AROUND_ADDRESS.matcher(term).replaceAll(""));
      }
      for (Matcher parts = PART.matcher(term); !(isAddress && isQuery) && parts.find(); ) {
        if (parts.group(2) == null) {
          add.accept(parts.group());
        } else {
          readUnspaced(parts.group().codePoints().toArray(), isQuery, words);
        }
      }
    }
  }

  private static void readUnspaced(int[] characters, boolean isQuery, Consumer<String> words) {
    for (int at = 0; at < characters.length; at++) {
      if (!isQuery || characters.length == 1) {
        words.accept(new String(characters, at, 1));
      }
      if (at + 1 < characters.length) {
        words.accept(new String(characters, at, 2));
      }
    }
  }

  /**
   * Normalises the text and its case. It goes through upper case, which turns a German sharp s into
   * SS.
   */
  private static String folded(String text) {
    String lower =
        Normalizer.normalize(text, Normalizer.Form.NFKC)
            .toUpperCase(Locale.ROOT)
            .toLowerCase(Locale.ROOT);
    return UNSEEN.matcher(lower).replaceAll("");
  }
}
