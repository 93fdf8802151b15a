package waybill.content;

import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import jakarta.mail.internet.MimeUtility;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Iterator;
import waybill.durable.Hold;

/** The text of one part: decoded once, strictly, as its label says and otherwise as UTF-8. */
final class PartText {
  private static final int LARGEST = 4 << 20;

  private PartText() {}

  static String of(Part part) throws MessagingException, IOException {
    byte[] bytes;
    try (InputStream content = part.getInputStream()) {
      bytes = content.readNBytes(LARGEST + 1);
    }
    if (bytes.length > LARGEST) {
      throw new Hold("a text in the mail is larger than 4 MB, and JSON may be 1 MB at most");
    }
    String label = Mime.parameter(part, "charset").strip();
    String text = decode(bytes, label.isEmpty() ? "UTF-8" : label).replace("\r\n", "\n");
    if (Mime.parameter(part, "format").equalsIgnoreCase("flowed")) {
      return unflow(text, Mime.parameter(part, "delsp").equalsIgnoreCase("yes"));
    }
    return text;
  }

  static String decode(byte[] bytes, String label) {
    try {
      return Charset.forName(MimeUtility.javaCharset(label))
          .newDecoder()
          .decode(ByteBuffer.wrap(bytes))
          .toString();
    } catch (CharacterCodingException e) {
      throw new Hold(
          "the text is not valid "
              + label
              + ", so its letters cannot be trusted. Send it as UTF-8.");
    } catch (IllegalArgumentException e) {
      throw new Hold(
          "the text is in the character set " + label + ", which is unknown. Send it as UTF-8.");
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
