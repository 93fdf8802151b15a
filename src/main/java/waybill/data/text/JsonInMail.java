package waybill.data.text;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import java.io.IOException;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.durable.Hold;

/**
 * Finds the one JSON object that a mail's sender meant. Whatever a mail client did to it, the
 * result is that object or a {@link Hold} that names the cause.
 */
final class JsonInMail {
  private static final Pattern DECORATION = Pattern.compile("[\\s*_/]");

  private final ExpectedFields fields;
  private boolean quotesOne;

  /** Why a part could not be read. The step is held for this only if no other part has the JSON. */
  private @Nullable String unreadable;

  private JsonInMail(ExpectedFields fields) {
    this.fields = fields;
  }

  static ObjectNode find(byte[] raw, ExpectedFields fields) {
    JsonInMail reader = new JsonInMail(fields);
    return MailParts.reading(
        () -> reader.inMail(MimeParser.parse(raw), 0).one(fields, reader::noJson));
  }

  private Hold noJson() {
    if (unreadable != null) {
      return new Hold(unreadable);
    }
    return new Hold(
        quotesOne
            ? "the mail only quotes the JSON of an earlier mail. If that is new, send it in a new mail."
            : "the mail has no JSON object in its text or attachments");
  }

  private JsonInText inMail(Part mail, int depth) throws MessagingException, IOException {
    return inPart(mail, QuotedReplies.of(mail), depth);
  }

  private JsonInText inPart(Part part, QuotedReplies kind, int depth)
      throws MessagingException, IOException {
    String type = MimeParser.typeOf(part);
    if (!MimeParser.isContainer(type)) {
      try {
        return inLeaf(part, type, kind);
      } catch (IOException e) {
        if (!MimeParser.fileName(part).toLowerCase(Locale.ROOT).endsWith(".txt")) {
          throw e;
        }
        unreadable = "an attachment is damaged and cannot be read: " + Causes.describe(e);
        return JsonInText.NOTHING;
      }
    }
    JsonInText found = JsonInText.NOTHING;
    for (Part child : MimeParser.children(part, depth)) {
      if (!type.equals(MimeParser.TYPE)) {
        JsonInText next = inPart(child, kind, depth + 1);
        found = type.equals("multipart/alternative") ? agreed(found, next) : found.and(next);
      } else if (kind == QuotedReplies.REPLY) {
        quotesOne |= !inMail(child, depth + 1).isEmpty();
      } else {
        found = inMail(child, depth + 1);
      }
    }
    return found;
  }

  private JsonInText inLeaf(Part part, String type, QuotedReplies kind)
      throws MessagingException, IOException {
    String name = MimeParser.fileName(part).toLowerCase(Locale.ROOT);
    boolean attached = MimeParser.isAttached(part);
    boolean jsonFile = type.endsWith("/json") || type.endsWith("+json") || name.endsWith(".json");
    boolean html = type.equals("text/html") && !attached;
    boolean plain = name.isEmpty() ? type.equals("text/plain") : name.endsWith(".txt");
    if (!jsonFile && !html && !plain) {
      unreadable = MimeParser.whySealed(part).orElse(unreadable);
      return JsonInText.NOTHING;
    }
    JsonInText found;
    try {
      String text = PartText.of(part);
      if (jsonFile || attached) {
        found = JsonInText.find(text, fields);
      } else {
        found = inBody(html ? HtmlText.of(text, kind == QuotedReplies.REPLY) : text, kind);
      }
    } catch (Hold e) {
      found = JsonInText.doubting(e);
    }
    if (attached && found.doubt() != null && !fields.keyIn(PartText.skim(part))) {
      unreadable = found.doubt().getMessage();
      return new JsonInText(found.wanted(), found.unrelated(), null);
    }
    return found;
  }

  private JsonInText inBody(String text, QuotedReplies kind) {
    JsonInText own = JsonInText.find(kind.ownText(text), fields);
    quotesOne |= own.isEmpty() && !JsonInText.find(QuotedReplies.unquoted(text), fields).isEmpty();
    return own.map(AutoLinks::removedFrom);
  }

  /**
   * Chooses between two alternative renderings of one text. The later one is preferred, because its
   * lines have not been wrapped. If only one can be read, it counts. If both can, they must agree.
   */
  private JsonInText agreed(JsonInText plain, JsonInText rich) {
    if (plain.wanted().isEmpty()) {
      return rich.isEmpty() ? plain.and(rich) : rich;
    }
    if (rich.wanted().isEmpty()) {
      // Some clients mark a reply's quotation only in the HTML, so the HTML decides then.
      return quotesOne && rich.doubt() == null ? rich : plain;
    }
    if (plain.doubt() != null
        || rich.doubt() != null
        || plain.wanted().size() > 1
        || rich.wanted().size() > 1) {
      return rich.doubt() == null ? rich : plain;
    }
    ObjectNode first = plain.wanted().get(0);
    ObjectNode second = rich.wanted().get(0);
    if (fields.names().stream().anyMatch(name -> !bare(first, name).equals(bare(second, name)))) {
      return JsonInText.doubting(
          new Hold("the mail's plain text and its HTML have different JSON"));
    }
    return rich;
  }

  /** A value without the spaces and emphasis marks that making plain text may add. */
  private static String bare(ObjectNode object, String name) {
    return DECORATION.matcher(object.path(name).asText("")).replaceAll("");
  }
}
