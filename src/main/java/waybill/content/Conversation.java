package waybill.content;

import static java.util.stream.Collectors.joining;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whether a mail is new, a reply or a forward, and so which of its text is the sender's own. */
enum Conversation {
  NEW,
  REPLY,
  FORWARD;

  private static final Pattern PREFIX =
      Pattern.compile(
          "(?iu)(?<!\\p{L})(?:(re|aw|sv|antw|odp|res|r|rif|ynt|vá|отв|ответ|回复|答复|回覆|返信|답장)"
              + "|(fwd?|wg|tr|rv|enc|i|vb|vl|pd|doorst|ilt|пересл|转发|轉寄|転送|전달))"
              + "(?:\\[\\d+])?[\\s\\h]?[:：]");
  private static final Pattern FORWARD_MARK =
      Pattern.compile("(?im)^[> ]*(-+ ?forwarded message ?-+|begin forwarded message:)");
  private static final Pattern QUOTE_MARKS = Pattern.compile("(?m)^ {0,3}>[> ]*+");

  /** Where clients begin an earlier mail that they do not mark line by line. */
  private static final Pattern EARLIER_MAIL =
      Pattern.compile(
          "(?imu)^ *+(?:-{2,}+ ?\\p{L}[\\p{L} '’]{3,40}-{2,}+ *+$|_{10,}+ *+$"
              + "|\\*?(?:from|von|de|da|van|från|fra|od|от|发件人|差出人) ?[:：]"
              + "|\\p{L}[\\p{L} ]{0,20}[:：].{1,200}(?<!,)\\n(?:\\p{L}[\\p{L} ]{0,20}[:：].{1,200}\\n){2})");

  private static final Pattern ATTRIBUTION =
      Pattern.compile(
          "(?imu)^(?![>\\s]*+[{\"'“‘]).{0,200}(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|写道"
              + "|@|\\d:\\d\\d).{0,100}[:：] *+\\n(?!\\s*+>)");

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
      return unquoted(text);
    }
    int end =
        this == REPLY
            ? Math.min(start(EARLIER_MAIL, text), start(ATTRIBUTION, text))
            : text.length();
    return text.substring(0, end)
        .lines()
        .filter(line -> !QUOTE_MARKS.matcher(line).lookingAt())
        .collect(joining("\n"));
  }

  static String unquoted(String text) {
    return QUOTE_MARKS.matcher(text).replaceAll("");
  }

  private static int start(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    return matcher.find() ? matcher.start() : text.length();
  }
}
