package waybill.data.text;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import waybill.base.Causes;
import waybill.data.table.FieldLabels;
import waybill.durable.Hold;

/**
 * Reads the form in the lines that one author wrote. A form writes all its labels in one style, so
 * the commonest style of the wanted labels tells which lines are labels, and which only look like
 * one.
 */
final class FormText {
  /**
   * Labels whose value may go on past an empty line. Other values end there, or the last one would
   * swallow the mail's footer.
   */
  private static final Pattern MESSAGE =
      Pattern.compile(
          ".*(message|comment|note|question|[ei]nquiry|description|details|feedback|nachricht|bemerkung).*");

  private static final Pattern ADDRESS =
      Pattern.compile(".*((?<!mail)address|street|anschrift|(?<!mail)adresse).*");

  /** A mail address, a ticked box or a sentence, none of which continues a short value. */
  private static final Pattern OWN_LINE =
      Pattern.compile(
          "(?iu)\\S+@\\S+|on|yes|ja|true|checked|accepted|(\\S++ ){3,200}+\\S*[.!?]|(I|Ich) (\\S++ ){2}.*");

  private static final Pattern PHONE = Pattern.compile("[-+()./\\d ]{5,}");

  /** A line of this length may have been wrapped by a mail program. */
  private static final int WRAPPED = 60;

  /** A label with its value. {@code end} is the index of the line after the value. */
  private record Entry(int start, int end, FormLine line, String value) {}

  private final List<FormLine> lines;
  private final FieldLabels labels;
  private final FormLine.Style style;

  /** Whether values stand below their labels, and whether an empty line is between. */
  private boolean above;

  private boolean gap;

  FormText(List<FormLine> lines, FieldLabels labels) {
    this.lines = lines;
    this.labels = labels;
    this.style =
        Stream.of(FormLine.Style.values())
            .max(Comparator.comparing(each -> fieldsIn(each, 0).size()))
            .orElseThrow();
    int beside = 0;
    int below = 0;
    for (int at = 0; at < lines.size(); at++) {
      if (isKnown(at, style)) {
        int next = nextFilled(at + 1);
        if (!lines.get(at).beside().isEmpty()) {
          beside++;
        } else if (next < lines.size()
            && lines.get(next).style() == FormLine.Style.BARE
            && !isKnown(next, style)
            && !lines.get(next).beginsFooter()) {
          gap = below++ == 0 ? next > at + 1 : gap;
        }
      }
    }
    above = below > beside;
  }

  private boolean isKnown(int at, FormLine.Style as) {
    FormLine line = lines.get(at);
    return line.field() != null
        && line.style() == as
        && (as != FormLine.Style.BARE || at == 0 || lines.get(at - 1).isBlank());
  }

  private Set<String> fieldsIn(FormLine.Style as, int from) {
    return IntStream.range(from, lines.size())
        .filter(at -> isKnown(at, as))
        .mapToObj(at -> requireNonNull(lines.get(at).field()))
        .collect(Collectors.toSet());
  }

  private int nextFilled(int from) {
    int at = from;
    while (at < lines.size() && lines.get(at).isBlank()) {
      at++;
    }
    return at;
  }

  /**
   * Whether these fields make a form. A signature may have a label or two as well, but rarely the
   * first field's label, and never most of the labels.
   */
  private boolean isForm(Set<String> fields) {
    return fields.size() * 2 > labels.fields().size()
        || (fields.size() > 1 && fields.contains(labels.fields().get(0)));
  }

  boolean isForm() {
    return isForm(fieldsIn(style, 0));
  }

  /** The values of the wanted fields. Throws {@link Hold} if they cannot be read with certainty. */
  ObjectNode values() {
    List<Entry> entries = entries();
    int signature = signature(entries);
    FormValues values = new FormValues(labels);
    entries.stream()
        .filter(entry -> entry.start() < signature)
        .forEach(entry -> values.add(entry.line().label(), withoutStrayLines(entry)));
    for (Entry entry : entries) {
      for (FormLine inside :
          lines.subList(
              entry.start() + 1, Math.max(entry.start() + 1, Math.min(signature, entry.end())))) {
        if (inside.namesField() && values.has(inside.field())) {
          values.add(inside.label(), inside.beside());
        } else if (inside.field() != null
            && entry.line().field() != null
            && !inside.field().equals(entry.line().field())
            && !isMessage(entry.line())) {
          throw new Hold(
              "the label "
                  + inside.label()
                  + " stands where the value of "
                  + entry.line().label()
                  + " should be");
        }
      }
    }
    lines.stream()
        .filter(line -> line.namesField() && !values.has(line.field()))
        .findFirst()
        .ifPresent(
            stray -> {
              throw new Hold(
                  "the line with "
                      + stray.label()
                      + " may belong to the form or not, because it is laid out in another way");
            });
    return values.all();
  }

  /**
   * Some forms write a field that has no label on the line below another, and people go on typing
   * there.
   */
  private String withoutStrayLines(Entry entry) {
    FormLine label = entry.line();
    if (label.field() == null
        || style == FormLine.Style.CELL
        || (above && label.beside().isEmpty())
        || isMessage(label)
        || ADDRESS.matcher(FieldLabels.essence(label.label())).matches()) {
      return entry.value();
    }
    StringBuilder value = new StringBuilder(label.beside());
    int before = label.text().length();
    for (FormLine line : lines.subList(entry.start() + 1, entry.end())) {
      boolean apart =
          OWN_LINE.matcher(line.text()).matches()
              || (PHONE.matcher(value).matches() && line.text().matches("\\p{L}{4}.*"));
      if (before >= WRAPPED || line.field() != null || (value.isEmpty() && !apart)) {
        value.append(value.isEmpty() ? "" : "\n").append(line.text());
        before = line.text().length();
      } else if (!apart) {
        throw new Hold(
            "the line '"
                + Causes.line(line.text())
                + "' has no label, and may or may not belong to "
                + label.label());
      }
    }
    return value.toString();
  }

  boolean hasField() {
    return !fieldsIn(style, 0).isEmpty();
  }

  private List<Entry> entries() {
    List<Entry> entries = new ArrayList<>();
    for (int at = 0; at < lines.size(); ) {
      if (isLabel(at)) {
        entries.add(entry(at));
        at = entries.get(entries.size() - 1).end();
      } else {
        at++;
      }
    }
    return entries;
  }

  private boolean isLabel(int at) {
    FormLine line = lines.get(at);
    return style == FormLine.Style.BARE
        ? isKnown(at, style)
        : line.style() == style || (style == FormLine.Style.COLON && line.namesField());
  }

  private static boolean isMessage(FormLine line) {
    return MESSAGE.matcher(FieldLabels.essence(line.label())).matches();
  }

  private Entry entry(int start) {
    FormLine label = lines.get(start);
    boolean cell = style == FormLine.Style.CELL;
    boolean paragraphs = cell || isMessage(label);
    boolean alone = label.beside().isEmpty();
    int first = alone && above && gap ? nextFilled(start + 1) : start + 1;
    StringBuilder value = new StringBuilder(label.beside());
    int at = first;
    for (; at < lines.size(); at++) {
      FormLine line = lines.get(at);
      if (endsValue(at, alone && at == first, paragraphs)) {
        break;
      }
      value.append('\n').append(line.text());
      if (cell && line.endsCell()) {
        at++;
        break;
      }
    }
    return new Entry(start, at, label, value.toString());
  }

  /**
   * Whether the value ends before this line. The first line below a label may be the value even
   * though it looks like a label, or like a closing such as "Best".
   */
  private boolean endsValue(int at, boolean firstBelowLabel, boolean paragraphs) {
    FormLine line = lines.get(at);
    if (isLabel(at)) {
      return !(firstBelowLabel
          && above
          && style == FormLine.Style.COLON
          && line.field() == null
          && !line.beside().isEmpty());
    }
    return (style != FormLine.Style.CELL && line.beginsFooter())
        || (!paragraphs && (line.isBlank() || (line.beginsSignature() && !firstBelowLabel)));
  }

  /**
   * The index of the line where a signature begins below the form, or the number of lines if there
   * is none. Text that holds a second form does not count as a signature.
   */
  private int signature(List<Entry> entries) {
    Map<String, Entry> firsts = new LinkedHashMap<>();
    entries.stream()
        .filter(entry -> entry.line().field() != null)
        .forEach(entry -> firsts.putIfAbsent(entry.line().field(), entry));
    List<Entry> known = List.copyOf(firsts.values());
    Entry last = known.get(known.size() - 1);
    // A value below its label never begins a signature: somebody's name may be "Best".
    Set<Integer> values =
        entries.stream()
            .filter(entry -> above && entry.line().beside().isEmpty())
            .map(entry -> nextFilled(entry.start() + 1))
            .collect(Collectors.toSet());
    int[] marks =
        IntStream.range(known.get(0).start(), lines.size())
            .filter(at -> lines.get(at).beginsSignature() && !values.contains(at))
            .toArray();
    OptionalInt below = IntStream.of(marks).filter(at -> at > last.start()).findFirst();
    if (below.isEmpty() && marks.length > 0 && style == FormLine.Style.COLON) {
      throw new Hold(
          "the line with " + last.line().label() + " may belong to the form or to a signature");
    }
    return below.isPresent() && !isForm(fieldsIn(style, below.getAsInt()))
        ? below.getAsInt()
        : lines.size();
  }
}
