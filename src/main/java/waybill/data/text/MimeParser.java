package waybill.data.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import jakarta.mail.Session;
import jakarta.mail.internet.ContentType;
import jakarta.mail.internet.MimeMessage;
import jakarta.mail.internet.MimeMultipart;
import jakarta.mail.internet.MimePart;
import jakarta.mail.internet.MimePartDataSource;
import jakarta.mail.internet.MimeUtility;
import jakarta.mail.util.SharedByteArrayInputStream;
import jakarta.mail.util.StreamProvider;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;
import org.eclipse.angus.mail.util.MailStreamProvider;
import waybill.durable.Hold;

/** A raw mail as Jakarta Mail parses it, within stated limits. */
public final class MimeParser {
  public static final String TYPE = "message/rfc822";

  static final int DEEPEST = 20;
  private static final int MOST_PARTS = 1000;
  private static final int LONGEST_HEADER = 256 << 10;
  private static final Pattern AFTER_TYPE = Pattern.compile("[;(]");
  private static final Pattern UNENCODED = Pattern.compile("(?i)\\W*+[78][-_ ]?bits?\\W*+");
  private static final Session SESSION = session();

  private MimeParser() {}

  private static Session session() {
    Properties properties = new Properties();
    properties.put("mail.mime.allowutf8", "true");
    properties.put("mail.mime.address.strict", "false");
    beLenient();
    return Session.getInstance(properties);
  }

  /**
   * Makes Jakarta Mail accept what clients write, such as file names with unquoted spaces. It reads
   * these properties once, so this must run before any other use of Jakarta Mail.
   */
  public static void beLenient() {
    // Without this, Jakarta Mail searches the class path for a provider whenever it reads a header.
    System.setProperty(StreamProvider.class.getName(), MailStreamProvider.class.getName());
    System.setProperty("mail.mime.parameters.strict", "false");
    System.setProperty("mail.mime.contentdisposition.strict", "false");
    System.setProperty("mail.mime.decodetext.strict", "false");
    System.setProperty("mail.mime.multipart.allowempty", "true");
  }

  /** Parses the header. The body is read in place, when it is asked for. */
  public static MimeMessage parse(byte[] raw) throws MessagingException {
    if (bodyStart(raw) > LONGEST_HEADER) {
      throw new MessagingException("its header is larger than 256 KB");
    }
    return new MimeMessage(SESSION, new SharedByteArrayInputStream(raw));
  }

  /** Where the blank line after the header ends. */
  public static int bodyStart(byte[] raw) {
    for (int i = 1; i < raw.length; i++) {
      if (raw[i] == '\n'
          && (raw[i - 1] == '\n' || (raw[i - 1] == '\r' && (i == 1 || raw[i - 2] == '\n')))) {
        return i + 1;
      }
    }
    return raw.length;
  }

  /** A header's first value, unfolded and decoded; empty if there is none. */
  public static String header(Part part, String name) throws MessagingException {
    String[] values = part.getHeader(name);
    return values == null ? "" : EncodedWords.decode(MimeUtility.unfold(values[0]).strip());
  }

  static boolean isAttached(Part part) throws MessagingException {
    return Part.ATTACHMENT.equalsIgnoreCase(part.getDisposition()) || !fileName(part).isEmpty();
  }

  /** Why the part's content cannot be read, if the part is encrypted or is a winmail.dat. */
  static Optional<String> whySealed(Part part) throws MessagingException {
    String type = typeOf(part);
    if (fileName(part).equalsIgnoreCase("winmail.dat")
        || type.matches("application/(vnd\\.)?ms-tnef")) {
      return Optional.of(
          "Outlook packed the content into winmail.dat. Send it again as plain text or HTML, not Rich Text.");
    }
    return type.matches("application/((x-)?pkcs7-mime|pgp-encrypted)")
        ? Optional.of(
            "the mail is encrypted, or signed in a form that hides its text. Send it unencrypted.")
        : Optional.empty();
  }

  static String fileName(Part part) throws MessagingException {
    return EncodedWords.decode(fromRawBytes(requireNonNullElse(part.getFileName(), "")));
  }

  /**
   * Jakarta Mail reads the header of a part as Latin-1. Most programs that put raw bytes there mean
   * UTF-8.
   */
  static String fromRawBytes(String header) {
    String utf8 = new String(header.getBytes(ISO_8859_1), UTF_8);
    return header.chars().allMatch(c -> c <= 0xFF) && utf8.indexOf('\uFFFD') < 0 ? utf8 : header;
  }

  /**
   * A part's decoded content. Misspellings of 7bit and 8bit are forgiven here. Jakarta Mail's
   * option to ignore unknown encodings stays off, as it would leave a misspelt quoted-printable
   * undecoded.
   */
  static InputStream content(Part part) throws MessagingException, IOException {
    if (UNENCODED.matcher(header(part, "Content-Transfer-Encoding")).matches()) {
      part.removeHeader("Content-Transfer-Encoding");
    }
    return part.getInputStream();
  }

  /** The parts directly inside a multipart, or the mail inside a message part. */
  static List<Part> children(Part part, int depth) throws MessagingException, IOException {
    if (depth >= DEEPEST) {
      throw new Hold("the mail's parts are nested more than " + DEEPEST + " deep");
    }
    if (typeOf(part).equals(TYPE)) {
      return List.of(new MimeMessage(SESSION, content(part)));
    }
    MimeMultipart multipart = new MimeMultipart(new MimePartDataSource((MimePart) part));
    if (multipart.getCount() > MOST_PARTS) {
      throw new Hold("the mail has more than " + MOST_PARTS + " parts");
    }
    List<Part> parts = new ArrayList<>();
    for (int i = 0; i < multipart.getCount(); i++) {
      parts.add(multipart.getBodyPart(i));
    }
    return parts;
  }

  /** The part's type, such as {@code text/plain}, in lower case and without parameters. */
  public static String typeOf(Part part) throws MessagingException {
    return AFTER_TYPE.split(part.getContentType(), 2)[0].strip().toLowerCase(Locale.ROOT);
  }

  static boolean isContainer(String type) {
    return type.startsWith("multipart/") || type.equals(TYPE);
  }

  /** Every part that holds content of its own. */
  public static List<Part> leaves(Part mail) throws MessagingException, IOException {
    List<Part> leaves = new ArrayList<>();
    collect(mail, 0, leaves);
    return leaves;
  }

  private static void collect(Part part, int depth, List<Part> leaves)
      throws MessagingException, IOException {
    if (isContainer(typeOf(part))) {
      for (Part child : children(part, depth)) {
        collect(child, depth + 1, leaves);
      }
    } else {
      leaves.add(part);
    }
  }

  static String parameter(Part part, String name) throws MessagingException {
    return requireNonNullElse(new ContentType(part.getContentType()).getParameter(name), "");
  }
}
