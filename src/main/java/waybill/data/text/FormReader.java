package waybill.data.text;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import waybill.data.table.FieldLabels;
import waybill.durable.Hold;

/**
 * Finds the one form that a sender meant. The result is its values, or a {@link Hold} that names
 * the cause.
 */
final class FormReader {
  private static final int LARGEST = 256 << 10;
  private static final int MOST_LINES = 20_000;

  /**
   * Put before a wanted label. {@link QuotedReplies} then takes the line for JSON, and not for the
   * header of a quoted mail.
   */
  private static final String GUARD = "{\uFDD3";

  private static final Pattern QUOTED = Pattern.compile("(?s)([> ]*+)(.*)");
  private static final Pattern SENDER = Pattern.compile("from|von|de|da|van|från|fra|od");
  private static final Pattern HEADER =
      Pattern.compile(
          SENDER
              + "|to|cc|date|sent|subject|replyto|an|datum|gesendet|betreff|à|objet|envoyé|para|fecha|enviado|asunto|aan|verzonden|onderwerp");

  /** Contact Form 7's default mail, whose first line has the visitor's name and address. */
  private static final Pattern CONTACT_FORM_7 =
      Pattern.compile(
          "\\A\\s*+From: *+([^\\n<]*?) *<?([^\\s<>]+@[^\\s<>]++)>? *+\\R(?=(?s:.*)\\RMessage Body:)");

  private final FieldLabels labels;
  private final Set<ObjectNode> forms = new LinkedHashSet<>();
  private boolean quotesOne;

  private FormReader(FieldLabels labels) {
    this.labels = labels;
  }

  static ObjectNode inMail(byte[] raw, FieldLabels labels) {
    FormReader reader = new FormReader(labels);
    MailParts parts = MailParts.of(raw);
    parts.bodies().forEach(reader::read);
    return reader.one(parts.sealed());
  }

  static ObjectNode inText(String text, FieldLabels labels) {
    FormReader reader = new FormReader(labels);
    reader.forms.addAll(reader.forms(text, QuotedReplies.NEW));
    return reader.one(Optional.empty());
  }

  /** Reads a form from JSON whose keys are the labels, as in a posted form or a correction. */
  static ObjectNode inJson(JsonNode json, FieldLabels labels) {
    FormValues values = new FormValues(labels);
    json.properties()
        .forEach(
            field -> {
              if (field.getValue().isContainerNode()
                  && labels.fieldOf(field.getKey()).isPresent()) {
                throw new Hold("the field " + field.getKey() + " must be text or a number");
              }
              values.add(field.getKey(), field.getValue().asText(""));
            });
    return values.all();
  }

  private ObjectNode one(Optional<String> sealed) {
    if (forms.size() > 1) {
      throw new Hold("there is more than one form. Send each in a mail of its own.");
    }
    return forms.stream()
        .findAny()
        .orElseThrow(
            () ->
                new Hold(
                    sealed.orElse(
                        quotesOne
                            ? "the mail only quotes the form of an earlier mail. If that is new, send it in a new mail."
                            : "there is no form with the labels "
                                + labels.shown(labels.fields()))));
  }

  /**
   * Collects the forms in one body. The HTML is preferred, because it shows where each value ends.
   * The step is held if the plain text contradicts it.
   */
  private void read(MailParts.Body body) {
    List<ObjectNode> rich =
        body.htmlText(document -> FormHtml.mark(document, labels))
            .map(text -> forms(text, body.kind()))
            .orElse(List.of());
    if (rich.isEmpty() && quotesOne && body.html() != null) {
      return; // some clients mark a reply's quotation only in the HTML
    }
    List<ObjectNode> plain;
    try {
      plain = body.plainText().map(text -> forms(text, body.kind())).orElse(List.of());
    } catch (Hold e) {
      if (rich.isEmpty()) {
        throw e;
      }
      plain = List.of();
    }
    if (rich.size() == 1 && plain.size() == 1 && contradict(rich.get(0), plain.get(0))) {
      throw new Hold("the mail's plain text and its HTML have different forms");
    }
    forms.addAll(rich.isEmpty() ? plain : rich);
  }

  /**
   * Whether a field differs between the two forms. One value may be the start of the other, because
   * converting HTML to text can cut a value short or run it into what follows.
   */
  private boolean contradict(ObjectNode rich, ObjectNode plain) {
    return labels.fields().stream()
        .anyMatch(
            field -> {
              String first = FieldLabels.essence(rich.path(field).asText());
              String second = FieldLabels.essence(plain.path(field).asText());
              return !first.startsWith(second) && !second.startsWith(first);
            });
  }

  private List<ObjectNode> forms(String raw, QuotedReplies kind) {
    if (raw.length() > LARGEST
        || raw.lines().filter(line -> !line.isBlank()).count() > MOST_LINES) {
      throw new Hold(
          "the text is larger than 256 KB or " + MOST_LINES + " lines, which no form is");
    }
    Matcher sender = CONTACT_FORM_7.matcher(raw);
    boolean known =
        labels.fieldOf("From").isEmpty()
            && labels.fieldOf("Name").isPresent()
            && sender.lookingAt();
    String text =
        JsonInText.visible(known ? sender.replaceFirst("Name: $1\nEmail: $2\n") : raw)
            .lines()
            .map(this::guarded)
            .collect(joining("\n"));
    List<FormLine> own = lines(kind.ownText(text));
    List<FormLine> whole = lines(QuotedReplies.unquoted(text));
    List<ObjectNode> found =
        (kind.forwards(text) ? byAuthor(own) : List.of(own))
            .stream()
                .map(lines -> new FormText(lines, labels))
                .filter(form -> (known && form.hasField()) || form.isForm())
                .map(FormText::values)
                .toList();
    if (found.isEmpty()) {
      quotesOne |= new FormText(whole, labels).isForm();
    } else if (!fields(own).containsAll(fields(whole))) {
      throw new Hold("a part of the form stands in what looks like an earlier mail");
    }
    return found;
  }

  private String guarded(String line) {
    Matcher parts = QUOTED.matcher(line);
    return !line.isBlank() && parts.matches() && FormLine.of(parts.group(2), labels).field() != null
        ? parts.group(1) + GUARD + parts.group(2)
        : line;
  }

  /** Parses the text's lines, and reduces each run of empty lines to one. */
  private List<FormLine> lines(String text) {
    List<FormLine> lines = new ArrayList<>();
    boolean blank = false;
    for (String line : text.replace(GUARD, "").lines().toList()) {
      if (!blank || !line.isBlank()) {
        lines.add(FormLine.of(line, labels));
      }
      blank = line.isBlank();
    }
    return lines;
  }

  private static Set<String> fields(List<FormLine> lines) {
    return lines.stream()
        .filter(FormLine::namesField)
        .map(line -> requireNonNull(line.field()))
        .collect(Collectors.toSet());
  }

  /**
   * Splits a forward at the header of each forwarded mail, so that the forwarder's signature above
   * that header is not read as part of the form.
   */
  private static List<List<FormLine>> byAuthor(List<FormLine> lines) {
    List<List<FormLine>> parts = new ArrayList<>();
    int start = 0;
    for (int at = 0; at < lines.size(); at++) {
      int end = endOfHeader(lines, at);
      if (end > at) {
        parts.add(lines.subList(start, at));
        start = end;
        at = end - 1;
      }
    }
    parts.add(lines.subList(start, lines.size()));
    return parts;
  }

  /**
   * The index of the line after the mail header that begins at {@code start}. Returns {@code start}
   * if no header of three or more different fields begins there.
   */
  private static int endOfHeader(List<FormLine> lines, int start) {
    Set<String> names = new HashSet<>();
    int end = start;
    for (; end < lines.size(); end++) {
      FormLine line = lines.get(end);
      String name = line.style() == FormLine.Style.BARE ? "" : FieldLabels.essence(line.label());
      if (end == start
          ? !SENDER.matcher(name).matches()
          : !line.isBlank() && !HEADER.matcher(name).matches()) {
        break;
      }
      if (!line.isBlank() && !names.add(name)) {
        break;
      }
    }
    return names.size() > 2 ? end : start;
  }
}
