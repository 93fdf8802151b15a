package waybill.content;

import static java.util.stream.Collectors.joining;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whether a mail is new, a reply or a forward, and so which of its text is the sender's own. */
enum Conversation {
  NEW,
  REPLY,
  FORWARD;

  private static final String REPLY_WORDS =
      "re|aw|sv|antw|odp|res|r|rif|ynt|vá|отв|ответ|回复|答复|回覆|返信|답장";
  private static final Pattern PREFIX =
      Pattern.compile(
          "(?iu)(?<!\\p{L})(?:("
              + REPLY_WORDS
              + ")"
              + "|(fwd?|wg|tr|rv|enc|i|vb|vl|pd|doorst|ilt|пересл|转发|轉寄|転送|전달))"
              + "(?:\\[\\d+])?[\\s\\h]?[:：]");

  /** The subject line of a forwarded mail that is itself a reply. */
  private static final Pattern FORWARDED_REPLY =
      Pattern.compile(
          "(?imu)^[> *]*+\\p{L}{2,20}+ ?[:：][ *]*+(?:\\[[^]\\n]{0,40}+] *+)?(?:"
              + REPLY_WORDS
              + ") ?[:：]");

  private static final Pattern FORWARD_MARK =
      Pattern.compile("(?im)^[> ]*(-+ ?forwarded message ?-+|begin forwarded message:)");
  private static final Pattern QUOTE_MARKS = Pattern.compile("(?m)^ {0,3}>[> ]*+");

  /** Where clients begin an earlier mail that they do not mark line by line. */
  private static final Pattern EARLIER_MAIL =
      Pattern.compile(
          "(?imu)(?<!-)-{4,}+ ?\\p{L}[\\p{L} '’]{3,40}+-{4}"
              + "|^ *+(?:-{2,}+ ?\\p{L}.{3,200}?-{2,}+ *+$|_{10,}+ *+$|>>> .{1,200}>>> *+$|\\|"
              + "|\\*?(?:from|von|de|da|van|från|fra|od|от|发件人|差出人) ?[:：]"
              + "|\\p{L}[\\p{L} ]{0,20}[:：].{1,200}(?<!,)\\n(?:\\p{L}[\\p{L} ]{0,20}[:：].{1,200}\\n){2})");

  private static final Pattern ATTRIBUTION =
      Pattern.compile(
          "(?imu)^(?![>\\s]*+[{\"'“‘]).{0,200}(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|写道"
              + "|@|\\d:\\d\\d).{0,100}[:：] *+\\n(?!\\s*+>)");

  /**
   * What any client's introduction of an earlier mail has: a rule, an address, a time or a year.
   */
  private static final Pattern INTRODUCTION =
      Pattern.compile("[-_=*#]{2}|@|\\d:\\d\\d|\\b20\\d\\d\\b");

  /** The subject's first prefix decides, since it is the newest. */
  static Conversation of(String subject, boolean refersToMail) {
    Matcher prefix = PREFIX.matcher(subject);
    if (prefix.find()) {
      return prefix.group(1) == null ? FORWARD : REPLY;
    }
    return refersToMail ? REPLY : NEW;
  }

  /**
   * The text without what it quotes. A forward passes its quotation on, so there that counts too.
   */
  String ownText(String text) {
    if (this == FORWARD || (this == NEW && FORWARD_MARK.matcher(text).find())) {
      return unquoted(text.substring(0, start(FORWARDED_REPLY, text)));
    }
    return text.substring(0, this == REPLY ? earlierMail(text) : text.length())
        .lines()
        .filter(line -> !QUOTE_MARKS.matcher(line).lookingAt())
        .collect(joining("\n"));
  }

  /**
   * Where a reply's unmarked quotation begins. No list has every client, so JSON in a reply without
   * a known quotation counts only if nothing above it could introduce one.
   */
  private static int earlierMail(String text) {
    int known = Math.min(start(EARLIER_MAIL, text), start(ATTRIBUTION, text));
    if (known < text.length() || QUOTE_MARKS.matcher(text).find()) {
      return known;
    }
    int unknown = start(INTRODUCTION, text);
    return unknown < text.indexOf('{') ? unknown : text.length();
  }

  static String unquoted(String text) {
    return QUOTE_MARKS.matcher(text).replaceAll("");
  }

  private static int start(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    return matcher.find() ? matcher.start() : text.length();
  }
}
