package waybill.data.text;

import static java.util.stream.Collectors.joining;

import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Whether a mail is new, a reply or a forward, and so which of its text is the sender's own. */
enum QuotedReplies {
  NEW,
  /** The subject begins with an unknown prefix, and nothing else marks the mail as a reply. */
  UNSURE,
  REPLY,
  FORWARD;

  /**
   * Subject prefixes of replies. VS also means a forward in Danish, but counts as a reply, so that
   * such a mail is held rather than posted twice.
   */
  private static final String REPLY_WORDS =
      "re|aw|sv|vs|svar|antw|antwort|odp|odg|res|r|rif|ynt|vá|ats|atb|bls|απ|отв|ответ|回复|答复|回覆|返信|답장";

  private static final String FORWARD_WORDS =
      "fwd?|forward|wg|wtr|weitergeleitet|tr|trs|rv|enc|i|vb|vl|fs|pd|doorst|ilt|videresendt?"
          + "|vidarebefordra[dt]?|továbbítás|πρθ|пересл|הועבר|转发|轉寄|轉發|転送|전달";
  private static final String COLON = "\\.?(?:\\[\\d+])?[\\s\\h]?[:：]";
  private static final Pattern PREFIX =
      Pattern.compile("(?iu)(?<!\\p{L})(?:(" + REPLY_WORDS + ")|(" + FORWARD_WORDS + "))" + COLON);

  /** What gateways and people put before a subject, which says nothing of the conversation. */
  private static final Pattern TAG =
      Pattern.compile(
          "(?i)\\[[^]]{0,60}+]|\\b(?:ext|extern(?:al|[eo])?|spam|secure|urgent|fyi) ?:");

  private static final Pattern ANY_PREFIX = Pattern.compile("\\s*+\\p{L}[\\p{L} ]{0,12}" + COLON);

  /** The subject line of a forwarded mail that is itself a reply. */
  private static final Pattern FORWARDED_REPLY =
      Pattern.compile(
          "(?imu)^[> *]*+\\p{L}{2,20}+ ?[:：][ *]*+(?:\\[[^]\\n]{0,40}+] *+)?(?:"
              + REPLY_WORDS
              + "|(?!(?:"
              + FORWARD_WORDS
              + ")\\b)\\p{L}{1,12}+\\.?: ?(?:"
              + FORWARD_WORDS
              + "))\\.? ?[:：]");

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

  /** This line begins an earlier mail, whatever the subject says. */
  private static final Pattern ORIGINAL_MESSAGE =
      Pattern.compile(
          "(?iu)(?<!-)-{2,}+ ?(?:original (?:message|mail)|ursprüngliche nachricht|original-?nachricht"
              + "|message d['’]origine|message original|mensaje original|mensagem original|messaggio originale"
              + "|oorspronkelijk bericht|oprindelig meddelelse|opprinnelig melding|ursprungligt meddelande"
              + "|alkuperäinen viesti|исходное сообщение|原始邮件) ?--");

  private static final String WROTE =
      "wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|写道";
  private static final Pattern ATTRIBUTION =
      Pattern.compile(
          "(?imu)^(?=.{0,320}[:：] *+\\n)(?![> \\t]*+[{\"'“‘]).{0,200}(?:"
              + WROTE
              + "|@|\\d:\\d\\d).{0,100}[:：] *+\\n(?!\\s*+>)");
  private static final Pattern LAST_ATTRIBUTION =
      Pattern.compile("(?iu)(?:" + WROTE + "|@|\\d:\\d\\d).{0,100}[:：]\\s*+\\z");

  /**
   * Matches only sure introductions of an earlier mail, which a form's lines cannot be mistaken
   * for: a "wrote:" line, or a block of headers with an address and a time.
   */
  private static final Pattern SURE_INTRODUCTION =
      Pattern.compile(
          "(?imu)^(?=.{0,320}[:：] *+\\n)(?![> \\t]*+[{\"'“‘]).{0,200}(?:"
              + WROTE
              + ").{0,100}[:：] *+\\n(?!\\s*+>)"
              + "|^\\p{L}[\\p{L} ]{0,20}[:：].{1,200}@.{1,200}\\n\\p{L}[\\p{L} ]{0,20}[:：].{0,80}\\d[:.]\\d\\d.{0,40}\\n"
              + "(?:\\p{L}[\\p{L} ]{0,20}[:：].{1,200}\\n){2}");

  private static final String WARNING =
      "\\W{0,10}+(?:caution|warning|achtung|attention|extern|you don['’]t often get"
          + "|this (?:e-?mail|mail|message) [^\\n{]{0,60}(?:outside|external))[^\\n{]*+(?<!:)\\n";

  /** A gateway's warning above the sender's text: one line, or a few between two rules. */
  private static final Pattern BANNER =
      Pattern.compile(
          "(?iu)\\A\\s*+(?:[-_=*]{4,}+ *+\\n\\s*+"
              + WARNING
              + "\\s*+(?:[^\\n{:]++\\n\\s*+){0,4}?[-_=*]{4,}+ *+\\n|"
              + WARNING
              + ")");

  /**
   * Matches the signs that any mail client puts above an earlier mail: a ruled line, an address, a
   * time or a year.
   */
  private static final Pattern INTRODUCTION =
      Pattern.compile("[-_=*#]{2}|@|\\d:\\d\\d|\\b20\\d\\d\\b");

  static QuotedReplies of(Part mail) throws MessagingException {
    return of(
        MimeParser.header(mail, "Subject"),
        !(MimeParser.header(mail, "In-Reply-To") + MimeParser.header(mail, "References"))
            .isEmpty());
  }

  /**
   * Classifies a mail by its subject's first prefix, which is the newest. A forward's prefix behind
   * an unknown prefix makes a reply, because the unknown one may be a reply's.
   */
  static QuotedReplies of(String subject, boolean refersToMail) {
    Matcher prefix = PREFIX.matcher(subject);
    if (prefix.find()) {
      String before = TAG.matcher(subject.substring(0, prefix.start())).replaceAll("");
      return prefix.group(1) == null && !before.matches("(?s).*[:：].*") ? FORWARD : REPLY;
    }
    if (refersToMail) {
      return REPLY;
    }
    return ANY_PREFIX.matcher(TAG.matcher(subject).replaceAll("")).lookingAt() ? UNSURE : NEW;
  }

  static boolean endsInAttribution(String text) {
    return LAST_ATTRIBUTION.matcher(text).find();
  }

  /**
   * The text without the earlier mail that it quotes. In a forward the quoted text is kept, because
   * that is what the sender passes on.
   */
  String ownText(String whole) {
    String text = BANNER.matcher(whole).replaceFirst("");
    text = text.substring(0, end(text));
    if (forwards(text)) {
      return unquoted(text.substring(0, start(FORWARDED_REPLY, text)));
    }
    return text.lines()
        .filter(line -> !QUOTE_MARKS.matcher(line).lookingAt())
        .collect(joining("\n"));
  }

  boolean forwards(String text) {
    return this == FORWARD || (this == NEW && FORWARD_MARK.matcher(text).find());
  }

  private int end(String text) {
    return switch (this) {
      case FORWARD -> text.length();
      case NEW -> start(ORIGINAL_MESSAGE, text);
      case UNSURE ->
          Math.min(
              start(FORWARD_MARK, text),
              Math.min(start(ORIGINAL_MESSAGE, text), start(SURE_INTRODUCTION, text)));
      case REPLY -> earlierMail(text);
    };
  }

  /**
   * Where a reply's unmarked quotation begins. The patterns cannot know every mail client, so if
   * none of them matches, anything above the JSON that could introduce a quotation counts as one.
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
