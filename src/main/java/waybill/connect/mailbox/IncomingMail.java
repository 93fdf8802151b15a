package waybill.connect.mailbox;

import static java.util.Objects.requireNonNullElse;

import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import jakarta.mail.internet.MimeUtility;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Digest;
import waybill.connect.account.AddressParser;
import waybill.data.text.MailThread;
import waybill.data.text.MimeParser;

/**
 * What the trigger needs to know of a fetched mail. Nothing in a mail can make reading this fail.
 *
 * @param messageId without its angle brackets; empty if there is none
 * @param digest a digest of the decoded content, which ignores the headers and encodings that
 *     servers change
 * @param replyTo the address in Reply-To, or else the sender
 * @param failedCheck the check of its sender that it has not passed, by the Authentication-Results
 *     of the last server that checked it
 * @param automatic a bounce, a receipt, an automatic reply, or Waybill's own mail
 */
record IncomingMail(
    String messageId,
    String digest,
    String sender,
    String replyTo,
    @Nullable String failedCheck,
    boolean automatic,
    MailThread thread) {
  private static final Pattern BRACKETED = Pattern.compile("<([^<>]*)>");
  private static final Pattern ASIDE = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|\\([^()]*+\\)");
  private static final Pattern DMARC =
      Pattern.compile("(?i)(?:^|;)\\s*+(dmarc|compauth)\\s*+=\\s*+(\\w++)");
  private static final Pattern AUTOMATIC_SUBJECT =
      Pattern.compile(
          "(?iu)(?:\\[[^]]*+] *+)*+(automatic reply|auto(matic)?[- ]?(reply|response)|auto|out of (the )?office[^:]{0,20}"
              + "|automatische antwort|abwesend|réponse automatique|respuesta automática|risposta automatica"
              + "|automatisch antwoord|undeliver(able|ed)|unzustellbar|non remis|returned mail|read|not read|gelesen|delivered) ?:");

  static IncomingMail read(byte[] raw) {
    try {
      MimeMessage mail = MimeParser.parse(raw);
      String sender = address(mail, "From");
      String replyTo = address(mail, "Reply-To");
      return new IncomingMail(
          messageId(mail),
          digest(mail, raw),
          sender,
          replyTo.isEmpty() ? sender : replyTo,
          failedCheck(mail),
          isAutomatic(mail, sender),
          MailThread.of(mail, AddressParser.isMail(sender) ? sender : ""));
    } catch (MessagingException | RuntimeException e) {
      return new IncomingMail("", Digest.of(raw), "", "", null, false, MailThread.NONE);
    }
  }

  private static String messageId(MimeMessage mail) throws MessagingException {
    String header = MimeUtility.unfold(requireNonNullElse(mail.getMessageID(), ""));
    Matcher bracketed = BRACKETED.matcher(header);
    return (bracketed.find() ? bracketed.group(1) : header).strip();
  }

  /** Empty unless that header has exactly one address. */
  private static String address(MimeMessage mail, String header) throws MessagingException {
    try {
      InternetAddress[] from =
          InternetAddress.parseHeader(requireNonNullElse(mail.getHeader(header, ","), ""), false);
      return from.length == 1 ? Causes.line(from[0].getAddress()) : "";
    } catch (AddressException | RuntimeException e) {
      return "";
    }
  }

  /**
   * Reads the topmost result of DMARC, or of Microsoft's composite check. Each server adds its
   * header above the earlier ones, so a header that the sender wrote comes last.
   */
  private static @Nullable String failedCheck(MimeMessage mail) throws MessagingException {
    for (String header :
        requireNonNullElse(mail.getHeader("Authentication-Results"), new String[0])) {
      List<String> results =
          DMARC
              .matcher(ASIDE.matcher(header).replaceAll(""))
              .results()
              .map(result -> (result.group(1) + "=" + result.group(2)).toLowerCase(Locale.ROOT))
              .toList();
      if (!results.isEmpty()) {
        return results.stream()
            .filter(result -> result.matches("dmarc=(fail|temperror)|compauth=fail"))
            .findFirst()
            .orElse(null);
      }
    }
    return null;
  }

  /**
   * Whether the mail is automatic. Auto-Submitted: auto-generated is not enough for that, because
   * the mailers of web forms set it too.
   */
  private static boolean isAutomatic(MimeMessage mail, String sender) throws MessagingException {
    String submitted = MimeParser.header(mail, "Auto-Submitted").toLowerCase(Locale.ROOT);
    return submitted.startsWith("auto-replied")
        || submitted.startsWith("auto-notified")
        || (submitted.startsWith("auto")
            && mail.getHeader("In-Reply-To") != null
            && MimeParser.header(mail, "Subject").matches("(?i)re:.*"))
        || MimeParser.typeOf(mail).equals("multipart/report")
        || mail.getMatchingHeaders(
                new String[] {
                  MailThread.OWN_MARK, "X-Autoreply", "X-Autorespond", "X-Failed-Recipients"
                })
            .hasMoreElements()
        || MimeParser.header(mail, "Precedence").equalsIgnoreCase("auto_reply")
        || sender.toLowerCase(Locale.ROOT).startsWith("mailer-daemon")
        || AUTOMATIC_SUBJECT.matcher(MimeParser.header(mail, "Subject")).lookingAt();
  }

  private static String digest(MimeMessage mail, byte[] raw) {
    MessageDigest digest = Digest.start();
    try {
      for (Part part : MimeParser.leaves(mail)) {
        try (InputStream content = part.getInputStream()) {
          add(digest, content, MimeParser.typeOf(part).startsWith("text/"));
        }
        digest.update((byte) 0);
      }
    } catch (MessagingException | IOException | RuntimeException damaged) {
      int start = MimeParser.bodyStart(raw);
      digest.reset();
      digest.update(raw, start, raw.length - start);
    }
    return Digest.finish(digest);
  }

  /**
   * Adds content to the digest. In text it skips carriage returns and final line ends, because
   * servers change those in transit.
   */
  private static void add(MessageDigest digest, InputStream content, boolean text)
      throws IOException {
    byte[] buffer = new byte[2048];
    int lineEnds = 0;
    for (int length = content.read(buffer); length >= 0; length = content.read(buffer)) {
      if (!text) {
        digest.update(buffer, 0, length);
      }
      for (int i = 0; text && i < length; i++) {
        if (buffer[i] == '\n') {
          lineEnds++;
        } else if (buffer[i] != '\r') {
          for (; lineEnds > 0; lineEnds--) {
            digest.update((byte) '\n');
          }
          digest.update(buffer[i]);
        }
      }
    }
  }

  String fingerprint() {
    return Digest.of(messageId, digest);
  }
}
