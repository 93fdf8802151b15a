package waybill.connect.outbox;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.activation.DataHandler;
import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import jakarta.mail.Session;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeBodyPart;
import jakarta.mail.internet.MimeMessage;
import jakarta.mail.internet.MimeMultipart;
import jakarta.mail.internet.MimePart;
import jakarta.mail.internet.MimeUtility;
import jakarta.mail.internet.ParameterList;
import jakarta.mail.util.ByteArrayDataSource;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.jsoup.nodes.Entities;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.base.NamedFile;
import waybill.connect.account.AddressParser;
import waybill.data.text.MailThread;
import waybill.durable.Hold;

/**
 * A mail that a route sends.
 *
 * @param name the kind of mail, as in {@code outbox:NAME}
 * @param html the text as HTML, or empty
 * @param answers the mail that it replies to
 */
public record OutgoingMail(
    String name,
    String to,
    String cc,
    String subject,
    String text,
    String html,
    List<NamedFile> attachments,
    @Nullable MailThread answers) {
  private static final Pattern VARIABLE = Pattern.compile("\\{(\\w+)}");

  /**
   * Fills the HTML template in that variable: each {@code {name}} becomes the escaped text of the
   * variable with that name.
   */
  static String html(Exchange exchange, String variable) {
    if (!(exchange.getVariable(variable) instanceof String template)) {
      throw new Hold("the mail needs its HTML in the variable " + variable + ", which has none");
    }
    return VARIABLE
        .matcher(template)
        .replaceAll(
            place -> {
              JsonNode value = Json.of(exchange.getVariable(place.group(1)));
              String text =
                  value.isArray()
                      ? value.valueStream().map(Json::shown).collect(joining("\n"))
                      : Json.shown(value);
              return Matcher.quoteReplacement(Entities.escape(text).replace("\n", "<br>"));
            });
  }

  /** Reads the file, or the list of files, in that variable. */
  static List<NamedFile> attachments(Exchange exchange, String variable) {
    JsonNode files = Json.of(exchange.getVariable(variable));
    String wrong =
        "the variable "
            + variable
            + " must be a list of files, each with a name, and with bytes as content or with a text";
    try {
      return (files.isArray() ? files.valueStream() : Stream.of(files))
          .map(file -> NamedFile.of(file).orElseThrow(() -> new Hold(wrong)))
          .toList();
    } catch (IllegalArgumentException notBytes) {
      throw new Hold(wrong);
    }
  }

  /**
   * A digest of the mail's content. That of a plain mail must not change, because the journals of
   * earlier releases store it.
   */
  String digest() {
    String plain = Digest.of("mail", name, to, subject, text);
    return cc.isEmpty() && html.isEmpty() && attachments.isEmpty()
        ? plain
        : Digest.of(
            plain,
            cc,
            html,
            attachments.stream()
                .map(file -> Digest.of(file.name(), Digest.of(file.content())))
                .collect(joining()));
  }

  MimeMessage compose(InternetAddress from, Instant now) throws MessagingException {
    MimeMessage message = new MimeMessage((Session) null);
    address(message, MimeMessage.RecipientType.TO, to);
    if (!cc.isBlank()) {
      address(message, MimeMessage.RecipientType.CC, cc);
    }
    message.setFrom(from);
    message.setSubject(Causes.line(subject), "UTF-8");
    if (attachments.isEmpty()) {
      setWords(message);
    } else {
      message.setContent(withFiles());
    }
    message.setSentDate(Date.from(now));
    message.setHeader("Auto-Submitted", answers == null ? "auto-generated" : "auto-replied");
    message.setHeader("X-Auto-Response-Suppress", "All");
    message.setHeader(MailThread.OWN_MARK, name);
    if (answers != null && !answers.id().isEmpty()) {
      message.setHeader("In-Reply-To", answers.id());
      message.setHeader(
          "References",
          MimeUtility.fold(
              "References: ".length(), (answers.references() + " " + answers.id()).strip()));
    }
    return message;
  }

  private void address(
      MimeMessage message, jakarta.mail.Message.RecipientType kind, String addresses)
      throws MessagingException {
    try {
      message.setRecipients(kind, AddressParser.mail(addresses).toArray(InternetAddress[]::new));
    } catch (IllegalArgumentException e) {
      throw new Hold(
          "no mail can be sent, because "
              + e.getMessage()
              + ". See the option "
              + kind.toString().toLowerCase(Locale.ROOT)
              + " of outbox:"
              + name);
    }
  }

  private void setWords(MimePart part) throws MessagingException {
    if (html.isEmpty()) {
      part.setText(text, "UTF-8");
      return;
    }
    MimeBodyPart plain = new MimeBodyPart();
    plain.setText(text, "UTF-8");
    MimeBodyPart rich = new MimeBodyPart();
    rich.setText(html, "UTF-8", "html");
    part.setContent(new MimeMultipart("alternative", plain, rich));
  }

  private MimeMultipart withFiles() throws MessagingException {
    MimeBodyPart words = new MimeBodyPart();
    setWords(words);
    MimeMultipart all = new MimeMultipart(words);
    for (NamedFile file : attachments) {
      MimeBodyPart part = new MimeBodyPart();
      part.setDataHandler(new DataHandler(new ByteArrayDataSource(file.content(), file.type())));
      ParameterList named = new ParameterList();
      named.set("filename", file.name(), "UTF-8");
      part.setHeader(
          "Content-Disposition",
          Part.ATTACHMENT + named.toString("Content-Disposition: attachment".length()));
      part.setHeader("Content-Type", file.type());
      part.setHeader(
          "Content-Transfer-Encoding", "base64"); // so that no server changes its line ends
      all.addBodyPart(part);
    }
    return all;
  }
}
