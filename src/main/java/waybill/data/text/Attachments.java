package waybill.data.text;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import jakarta.mail.internet.MimeBodyPart;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.camel.Exchange;
import waybill.base.BodyText;
import waybill.base.NamedFile;
import waybill.base.Plural;
import waybill.durable.Hold;
import waybill.durable.journal.ExchangePayloads;

/** The files of a mail or of a reply, each with a name, a type and a content. */
final class Attachments {
  private Attachments() {}

  /**
   * Each file gets a name that no other in the mail has, whatever its case, since the name often
   * says where it is stored.
   */
  static List<Map<String, Object>> in(byte[] mail) throws MessagingException, IOException {
    List<Map<String, Object>> files = new ArrayList<>();
    Set<String> taken = new HashSet<>();
    for (Part part : MimeParser.leaves(MimeParser.parse(mail))) {
      if (MimeParser.isAttached(part)) {
        String type = MimeParser.typeOf(part);
        String given = nameOr("attachment", part);
        String name = given;
        for (int count = 2; !taken.add(name.toLowerCase(Locale.ROOT)); count++) {
          name = given.replaceFirst("(\\.[^.\\s]*)?$", " (" + count + ")$1");
        }
        files.add(
            Map.of("name", name, "type", type, "content", MimeParser.content(part).readAllBytes()));
      }
    }
    return files;
  }

  private static String nameOr(String word, Part part) throws MessagingException {
    String name = MimeParser.fileName(part).strip();
    String kind = MimeParser.typeOf(part).replaceFirst(".*/", "").replace("plain", "txt");
    return name.isEmpty() ? word + (kind.matches("[a-z\\d]{2,4}") ? "." + kind : "") : name;
  }

  static byte[] xmlIn(byte[] mail) throws MessagingException, IOException {
    List<byte[]> found =
        in(mail).stream()
            .filter(
                file ->
                    String.valueOf(file.get("name")).matches("(?is).*\\.xml")
                        || BodyText.namesXml(String.valueOf(file.get("type"))))
            .map(file -> (byte[]) requireNonNull(file.get("content")))
            .toList();
    if (found.size() != 1) {
      throw new Hold(
          "the mail has " + Plural.of(found.size(), "XML file") + ", and must have exactly one");
    }
    return found.get(0);
  }

  /** The last reply as a file, under the name that its Content-Disposition gives. */
  static Map<String, Object> ofReply(Exchange exchange) throws MessagingException {
    Map<?, ?> headers =
        requireNonNullElse(exchange.getProperty("replyHeaders", Map.class), Map.of());
    MimeBodyPart part = new MimeBodyPart();
    part.setHeader("Content-Type", NamedFile.ANY_TYPE);
    for (String header : List.of("Content-Type", "Content-Disposition")) {
      if (headers.get(header) instanceof String value) {
        part.setHeader(header, value);
      }
    }
    return Map.of(
        "name",
        nameOr("download", part),
        "type",
        MimeParser.typeOf(part),
        "content",
        ExchangePayloads.ofValue(exchange, exchange.getMessage().getBody()).body());
  }
}
