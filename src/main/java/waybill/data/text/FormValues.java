package waybill.data.text;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jsoup.parser.Parser;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.data.table.FieldLabels;
import waybill.durable.Hold;

/** The values of one form, collected label by label. */
final class FormValues {
  private static final Pattern EMPTY_LINES = Pattern.compile("\n{3,}+");

  private static final Pattern ESCAPE = Pattern.compile("&#?\\w{1,31};");
  private static final Pattern BREAK = Pattern.compile("(?i) *<br ?/?> *\n?");

  /** The marks that form tools replace with a visitor's answer. */
  private static final Pattern PLACEHOLDERS =
      Pattern.compile(
          "(?:(?:\\[_?[a-z][\\w-]*+(?: [\\w-]++=[\"“”][^]]*+)?]|\\{\\{[^{}]++}}|\\{[^{}\"]++(?:\"\\w*+\")?}|%\\w++%) *+){1,9}+");

  private final FieldLabels labels;
  private final ObjectNode values = Json.object();
  private final ObjectNode substitutes = Json.object();
  private final Map<String, String> substituteLabels = new LinkedHashMap<>();
  private final List<String> otherLabels = new ArrayList<>();

  FormValues(FieldLabels labels) {
    this.labels = labels;
  }

  void add(String label, String text) {
    Optional<String> field = labels.fieldOf(label);
    String value =
        EMPTY_LINES
            .matcher(
                ESCAPE
                    .matcher(BREAK.matcher(text).replaceAll("\n"))
                    .replaceAll(
                        escape ->
                            Matcher.quoteReplacement(Parser.unescapeEntities(escape.group(), true)))
                    .strip())
            .replaceAll("\n\n")
            .replaceFirst("^\\(empty\\)\\z", ""); // as WPForms writes it
    if (field.isEmpty()) {
      if (!value.isEmpty()) {
        otherLabels.add(label);
      }
      return;
    }
    if (value.indexOf('\uFFFD') >= 0) {
      throw new Hold(
          "characters under "
              + label
              + " were lost. The mail may not be in the character set that it names.");
    }
    if (PLACEHOLDERS.matcher(value).matches()) {
      throw new Hold(
          "the form has not filled in its placeholder "
              + Causes.line(value)
              + " under "
              + label
              + ". Correct the form's mail.");
    }
    if (labels.isSubstitute(label)
        && !FieldLabels.essence(label)
            .equals(
                FieldLabels.essence(substituteLabels.computeIfAbsent(field.get(), any -> label)))) {
      if (substitutes.path(field.get()).asText().isEmpty()) {
        substitutes.put(field.get(), value);
      }
      return;
    }
    ObjectNode own = labels.isSubstitute(label) ? substitutes : values;
    if (own.has(field.get()) && !own.path(field.get()).asText().equals(value)) {
      throw new Hold("the form has the label " + label + " more than once, with different values");
    }
    own.put(field.get(), value);
  }

  boolean has(@Nullable String field) {
    return field != null && (values.has(field) || substitutes.has(field));
  }

  /**
   * Returns the values. Throws {@link Hold} if all are empty, or if a missing field may stand under
   * another label.
   */
  ObjectNode all() {
    substituteLabels.forEach(
        (field, label) -> {
          if (values.path(field).asText().isEmpty()) {
            values.set(field, substitutes.get(field));
          } else if (!substitutes.path(field).asText().isEmpty()) {
            otherLabels.add(label);
          }
        });
    for (String field : labels.fields()) {
      Optional<String> other =
          otherLabels.stream()
              .filter(label -> !has(field) && labels.resembles(label, field))
              .findFirst();
      if (other.isPresent()) {
        throw new Hold(
            "the form has the label "
                + other.get()
                + " but not "
                + labels.shown(field)
                + ". If that is meant, name it "
                + labels.shown(field)
                + ".");
      }
    }
    if (values.valueStream().allMatch(value -> value.asText().isEmpty())) {
      throw new Hold("the form's " + labels.shown(labels.fields()) + " are all empty");
    }
    return AutoLinks.removedFrom(values);
  }
}
