package waybill.data.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import waybill.durable.queue.Payload;

/**
 * Shows a stored input as text for people. Unlike {@link JsonInMail}, it shows what it can and
 * never throws a hold.
 */
public final class MailView {
  private static final int LONGEST = 1 << 20;

  private MailView() {}

  /** Shows a mail as its main headers and its text, and any other input as it is. */
  public static String textOf(Payload input) {
    if (MimeParser.TYPE.equals(input.contentType())) {
      try {
        return decoded(MimeParser.parse(input.body()));
      } catch (MessagingException | IOException | RuntimeException unreadable) {
        return raw(input);
      }
    }
    return raw(input);
  }

  private static String raw(Payload input) {
    return new String(input.body(), 0, Math.min(LONGEST, input.body().length), UTF_8);
  }

  private static String decoded(Part mail) throws MessagingException, IOException {
    StringBuilder text = new StringBuilder();
    for (String header : List.of("From", "To", "Date", "Subject")) {
      String value = MimeParser.header(mail, header);
      text.append(value.isEmpty() ? "" : header + ": " + value + "\n");
    }
    for (Part part : MimeParser.leaves(mail)) {
      String name = MimeParser.fileName(part);
      text.append(name.isEmpty() ? "\n" : "\n[" + name + "]\n");
      if (text.length() < LONGEST) {
        text.append(textOf(part));
      }
    }
    return text.substring(0, Math.min(LONGEST, text.length()));
  }

  static String textOf(Part part) throws MessagingException, IOException {
    String type = MimeParser.typeOf(part);
    if (type.equals("text/html")) {
      return HtmlText.shown(PartText.of(part));
    }
    return type.startsWith("text/")
            || type.endsWith("json")
            || MimeParser.fileName(part).toLowerCase(Locale.ROOT).endsWith(".json")
        ? PartText.of(part)
        : "";
  }

  /** The part of the input that looks like its JSON, as the draft for a person's correction. */
  public static String draftOf(Payload input) {
    if (!MimeParser.TYPE.equals(input.contentType())) {
      return raw(input);
    }
    try {
      for (Part part : MimeParser.leaves(MimeParser.parse(input.body()))) {
        Optional<String> json = JsonInText.whole(textOf(part));
        if (json.isPresent()) {
          return json.get();
        }
      }
      return "{}";
    } catch (MessagingException | IOException | RuntimeException unreadable) {
      return JsonInText.whole(raw(input)).orElse("{}");
    }
  }
}
