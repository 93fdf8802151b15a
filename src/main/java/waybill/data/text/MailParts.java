package waybill.data.text;

import static java.util.stream.Collectors.joining;

import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jsoup.nodes.Document;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.durable.Hold;

/**
 * The texts and files that a mail's sender has sent. The parts of an attached mail count too,
 * unless that mail is attached to a reply.
 */
record MailParts(List<MailParts.Body> bodies, List<Part> files) {

  /** One text of the mail, as plain text, as HTML, or as both. */
  record Body(QuotedReplies kind, @Nullable Part plain, @Nullable Part html) {
    Optional<String> plainText() {
      return Optional.ofNullable(plain).map(part -> reading(() -> PartText.of(part)));
    }

    /** The HTML as text. {@code prepare} may change the parsed document first. */
    Optional<String> htmlText(Consumer<Document> prepare) {
      return Optional.ofNullable(html)
          .map(
              part ->
                  HtmlText.of(
                      reading(() -> PartText.of(part)), kind == QuotedReplies.REPLY, prepare));
    }
  }

  /** Work on a mail that may turn out to be damaged. */
  interface Reading<T> {
    T get() throws MessagingException, IOException;
  }

  static <T> T reading(Reading<T> work) {
    try {
      return work.get();
    } catch (Hold e) {
      throw e;
    } catch (MessagingException
        | IOException
        | RuntimeException e) { // Jakarta Mail throws these too
      throw new Hold("the mail is damaged and cannot be read: " + Causes.describe(e));
    }
  }

  static MailParts of(byte[] raw) {
    return reading(
        () -> {
          MailParts parts = new MailParts(new ArrayList<>(), new ArrayList<>());
          Part mail = MimeParser.parse(raw);
          parts.add(mail, QuotedReplies.of(mail), 0);
          return parts;
        });
  }

  private void add(Part part, QuotedReplies kind, int depth)
      throws MessagingException, IOException {
    String type = MimeParser.typeOf(part);
    if (!MimeParser.isContainer(type)) {
      if (MimeParser.isAttached(part) || !type.matches("text/(plain|html)")) {
        files.add(part);
      } else {
        bodies.add(
            type.equals("text/html") ? new Body(kind, null, part) : new Body(kind, part, null));
      }
      return;
    }
    int before = bodies.size();
    for (Part child : MimeParser.children(part, depth)) {
      if (!type.equals(MimeParser.TYPE)) {
        add(child, kind, depth + 1);
      } else if (kind != QuotedReplies.REPLY) {
        add(child, QuotedReplies.of(child), depth + 1);
      }
    }
    List<Body> added = bodies.subList(before, bodies.size());
    if (type.equals("multipart/alternative") && added.size() > 1 && added.get(0).plain() != null) {
      added.set(1, new Body(kind, added.get(0).plain(), added.get(1).html()));
      added.remove(0);
    }
  }

  /** The sender's own words, from the plain text if there is any. */
  String ownText() {
    return bodies.stream()
        .map(
            body ->
                body.kind()
                    .ownText(
                        body.plainText()
                            .filter(text -> !text.isBlank())
                            .or(() -> body.htmlText(document -> {}))
                            .orElse(""))
                    .strip())
        .filter(text -> !text.isEmpty())
        .collect(joining("\n\n"));
  }

  /** Why some of the mail cannot be read, if it has a part that is encrypted or a winmail.dat. */
  Optional<String> sealed() {
    return files.stream()
        .flatMap(file -> reading(() -> MimeParser.whySealed(file)).stream())
        .findFirst();
  }
}
