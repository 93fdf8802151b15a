package waybill.data.text;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.data.table.FieldLabels;
import waybill.durable.Hold;

/** The values of one form, collected label by label. */
final class FormValues {
  private static final Pattern EMPTY_LINES = Pattern.compile("\n{3,}+");

  private final FieldLabels labels;
  private final ObjectNode values = Json.object();
  private final List<String> otherLabels = new ArrayList<>();

  FormValues(FieldLabels labels) {
    this.labels = labels;
  }

  void add(String label, String text) {
    Optional<String> field = labels.fieldOf(label);
    String value =
        EMPTY_LINES
            .matcher(text.strip())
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
    if (has(field.get()) && !values.path(field.get()).asText().equals(value)) {
      throw new Hold("the form has the label " + label + " more than once, with different values");
    }
    values.put(field.get(), value);
  }

  boolean has(@Nullable String field) {
    return field != null && values.has(field);
  }

  /**
   * Returns the values. Throws {@link Hold} if all are empty, or if a missing field may stand under
   * another label.
   */
  ObjectNode all() {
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
