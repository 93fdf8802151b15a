package waybill.data.text;

import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import waybill.durable.Hold;

/**
 * Reads one object out of running text and writes it as JSON, undoing what people and mail clients
 * do to it: curly quotes, apostrophes in single quotes, wrapped lines, numbers with a leading 0 or
 * +.
 */
final class JsonRepair {
  static final String DOUBLE_QUOTES = "\"“”„‟«»″＂";
  static final String SINGLE_QUOTES = "'‘’‚‛′";
  private static final Pattern JSON_NUMBER =
      Pattern.compile("-?(0|[1-9]\\d*+)(\\.\\d++)?([eE][-+]?\\d++)?");
  private static final String NUMBER_STARTS = "-+(0123456789";
  private static final Pattern DIGITS = Pattern.compile("[-+(]?\\d[-+()\\d .eE/]*+");

  /** What follows the comma after a value: a key, a further value, or the end. */
  private static final Pattern AFTER_COMMA =
      Pattern.compile(
          "\\s*+(?:["
              + DOUBLE_QUOTES
              + SINGLE_QUOTES
              + "{\\[\\]}\\d/]|\\w++\\s*+:|true|false|null|\\z)");

  /** Line lengths at which servers and libraries cut text without regard for words. */
  private static final Set<Integer> CUT_WIDTHS = Set.of(72, 76, 78, 80);

  private final String text;
  private final int start;
  private final boolean strictQuotes;
  private final StringBuilder json = new StringBuilder();
  private int at;

  /** Set once no line break is left, so that later comments do not each search the rest for one. */
  private boolean onLastLine;

  /** Starts at a brace. With strict quotes, a straight quote's string ends at the next one. */
  JsonRepair(String text, int start, boolean strictQuotes) {
    this.text = text;
    this.start = start;
    this.strictQuotes = strictQuotes;
    this.at = start;
  }

  /** Where the object ended, or where reading it had to stop. */
  int end() {
    return at;
  }

  String json() {
    int depth = 0;
    do {
      char c = peek();
      if (DOUBLE_QUOTES.indexOf(c) >= 0 || SINGLE_QUOTES.indexOf(c) >= 0) {
        string(c);
      } else if (text.startsWith("//", at) && Character.isWhitespace(text.charAt(at - 1))) {
        int lineEnd = onLastLine ? -1 : text.indexOf('\n', at);
        onLastLine = lineEnd < 0;
        at = Math.max(lineEnd, at + 2);
      } else if (NUMBER_STARTS.indexOf(c) < 0 || !number()) {
        depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
        json.append(Character.isWhitespace(c) ? ' ' : c);
        at++;
      }
    } while (depth > 0);
    return json.toString();
  }

  private char peek() {
    if (at >= text.length()) {
      throw LenientJson.cutOff();
    }
    if (at - start > LenientJson.LARGEST) {
      throw LenientJson.tooLarge();
    }
    return text.charAt(at);
  }

  /** Copies a bare number, in quotes if it is not a valid JSON number. False if none is here. */
  private boolean number() {
    Matcher digits = DIGITS.matcher(text).region(at, text.length());
    if (Character.isLetterOrDigit(text.charAt(at - 1)) || !digits.lookingAt()) {
      return false;
    }
    String number = digits.group().strip();
    json.append(JSON_NUMBER.matcher(number).matches() ? number : '"' + number + '"');
    at = digits.end();
    return true;
  }

  private void string(char opening) {
    String family = DOUBLE_QUOTES.indexOf(opening) >= 0 ? DOUBLE_QUOTES : SINGLE_QUOTES;
    boolean strict = strictQuotes && (opening == '"' || opening == '\'');
    String closers =
        strictQuotes ? family.substring(1) : family; // a curly quote ends at a curly one
    json.append('"');
    int content = json.length();
    for (at++; ; ) {
      char c = peek();
      at++;
      if (c == '\\') {
        escape();
      } else if (strict ? c == opening : closers.indexOf(c) >= 0 && endsValue()) {
        if (opening == '«') { // French typography pads its quotes
          json.replace(content, json.length(), json.substring(content).strip());
        }
        json.append('"');
        return;
      } else if (c == '\n') {
        joinLines();
      } else if (c == '"') {
        json.append("\\\"");
      } else if (c < ' ') {
        json.append(String.format("\\u%04x", (int) c));
      } else {
        json.append(c);
      }
    }
  }

  private void escape() {
    char c = peek();
    at++;
    if (c == '"' || (DOUBLE_QUOTES + SINGLE_QUOTES).indexOf(c) < 0) {
      json.append('\\');
    }
    json.append(c);
  }

  private boolean endsValue() {
    int next = at;
    while (next < text.length() && Character.isWhitespace(text.charAt(next))) {
      next++;
    }
    if (next == text.length() || ":}]".indexOf(text.charAt(next)) >= 0) {
      return true;
    }
    return text.charAt(next) == ','
        && AFTER_COMMA.matcher(text).region(next + 1, text.length()).lookingAt();
  }

  /**
   * Turns a line break inside a value back into the space that a mail client replaced when it
   * wrapped the line. Holds the step if the break may have split a word instead.
   */
  private void joinLines() {
    int lineEnd = at - 1;
    char before = text.charAt(lineEnd - 1);
    char after = peek();
    if (!Character.isWhitespace(before)
        && !Character.isWhitespace(after)
        && mayCutWord(lineEnd, before, after)) {
      throw new Hold(
          "a line break inside a value of the JSON may have split a word. Send the JSON as an attachment, or one field to a line.");
    }
    while (json.charAt(json.length() - 1) == ' ') {
      json.setLength(json.length() - 1);
    }
    while (Character.isWhitespace(peek())) {
      at++;
    }
    json.append(' ');
  }

  private boolean mayCutWord(int lineEnd, char before, char after) {
    String line = text.substring(text.lastIndexOf('\n', lineEnd - 1) + 1, lineEnd);
    if (line.length() > 900 || isUnspaced(before) || isUnspaced(after)) {
      return true;
    }
    if ((Character.isLowerCase(before) && Character.isUpperCase(after))
        || text.startsWith("<http", at)) {
      return false;
    }
    return CUT_WIDTHS.contains(line.length())
        || line.indexOf(' ') < 0
        || json.charAt(json.length() - 1) == '"';
  }

  /** Whether the character's script has no spaces between words. */
  private static boolean isUnspaced(char c) {
    return switch (Character.UnicodeScript.of(c)) {
      case HAN, HIRAGANA, KATAKANA, THAI, LAO, KHMER, MYANMAR -> true;
      default -> c == 'ー';
    };
  }
}
