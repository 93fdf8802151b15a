package waybill.data.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import jakarta.mail.internet.MimeUtility;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Iterator;
import java.util.Optional;
import org.jsoup.Jsoup;
import waybill.base.BodyText;
import waybill.durable.Hold;

/**
 * Decodes the text of one part. The charset comes from a byte-order mark, the part's header or its
 * HTML, and is otherwise UTF-8. A byte that does not fit the charset becomes U+FFFD.
 */
final class PartText {
  private static final int LARGEST = 4 << 20;

  private static final int HTML_HEAD = 5 << 10;

  private PartText() {}

  static String of(Part part) throws MessagingException, IOException {
    byte[] bytes;
    try (InputStream content = MimeParser.content(part)) {
      bytes = content.readNBytes(LARGEST + 1);
    }
    if (bytes.length > LARGEST) {
      throw new Hold("a text in the mail is larger than 4 MB, and JSON may be 1 MB at most");
    }
    String text = decode(bytes, label(part, bytes)).replace("\r\n", "\n");
    if (MimeParser.parameter(part, "format").equalsIgnoreCase("flowed")) {
      return unflow(text, MimeParser.parameter(part, "delsp").equalsIgnoreCase("yes"));
    }
    return text;
  }

  /** A rough text of the part, of any size and charset, in which ASCII words can be searched. */
  static String skim(Part part) throws MessagingException, IOException {
    try (InputStream content = MimeParser.content(part)) {
      return new String(content.readAllBytes(), ISO_8859_1).replace("\0", "");
    }
  }

  private static String label(Part part, byte[] bytes) throws MessagingException, IOException {
    String label = MimeParser.parameter(part, "charset").strip();
    if (label.isEmpty() && MimeParser.typeOf(part).equals("text/html")) {
      String meta =
          Jsoup.parse(new ByteArrayInputStream(bytes, 0, HTML_HEAD), null, "").charset().name();
      return meta.contains("UTF-") ? "UTF-8" : meta; // a meta that can be read is not in UTF-16
    }
    return label.isEmpty() ? "UTF-8" : label;
  }

  static String decode(byte[] bytes, String label) {
    Charset charset =
        BodyText.marked(bytes)
            .or(() -> charset(label))
            .orElseThrow(
                () ->
                    new Hold(
                        "the text is in the character set "
                            + label
                            + ", which is unknown. Send it as UTF-8."));
    int mark = BodyText.beginsWithMark(bytes) ? 3 : 0;
    return new String(bytes, mark, bytes.length - mark, charset);
  }

  static Optional<Charset> charset(String label) {
    try {
      return Optional.of(Charset.forName(MimeUtility.javaCharset(label)));
    } catch (IllegalArgumentException unknown) {
      return Optional.empty();
    }
  }

  /** Joins the soft line breaks of RFC 3676. */
  private static String unflow(String text, boolean deleteSpace) {
    StringBuilder joined = new StringBuilder();
    int openDepth = -1;
    for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
      String line = lines.next();
      int depth = 0;
      while (line.startsWith(">", depth)) {
        depth++;
      }
      String content = line.substring(line.startsWith(" ", depth) ? depth + 1 : depth);
      if (depth != openDepth) {
        joined.append(openDepth < 0 ? "" : "\n").append(depth > 0 ? "> " : "");
      }
      boolean soft = content.endsWith(" ") && !content.equals("-- ");
      joined
          .append(content, 0, content.length() - (soft && deleteSpace ? 1 : 0))
          .append(soft ? "" : "\n");
      openDepth = soft ? depth : -1;
    }
    return joined.toString();
  }
}
