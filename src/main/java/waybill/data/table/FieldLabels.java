package waybill.data.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The fields that are wanted of a table or form, and the labels that people give each. */
public final class FieldLabels {
  private static final Pattern UNSAID =
      Pattern.compile("(?i)\\((?:required|optional)\\)|[^\\p{L}\\p{N}\\p{M}]");

  private final Map<String, String> fieldOfLabel = new LinkedHashMap<>();
  private final Set<String> substitutes = new HashSet<>();
  private final List<String> fields = new ArrayList<>();
  private final Map<String, String> shown = new HashMap<>();

  /**
   * Parses the entries. Each is a field's name, which further labels may follow, as in {@code
   * First=First name|Given name}. The labels after a {@code >} are substitutes, which count only
   * where the others give no value.
   */
  public FieldLabels(List<String> entries) {
    if (entries.isEmpty()) {
      throw new IllegalArgumentException("the option fields is missing");
    }
    for (String entry : entries) {
      if (entry.contains(">")) {
        Stream.of(entry.split(">", 2)[1].split("[|>]", -1))
            .map(FieldLabels::essence)
            .forEach(substitutes::add);
      }
      List<String> labels = Stream.of(entry.split("[=|>]", -1)).map(String::strip).toList();
      String field = labels.get(0);
      fields.add(field);
      shown.put(field, labels.size() > 1 && !isSubstitute(labels.get(1)) ? labels.get(1) : field);
      for (String label : labels) {
        if (essence(label).isEmpty()
            || !fieldOfLabel.computeIfAbsent(essence(label), any -> field).equals(field)) {
          throw new IllegalArgumentException(
              "the label '" + label + "' in fields is empty, or belongs to two fields");
        }
      }
    }
  }

  /** A label without its case, spaces and punctuation. */
  public static String essence(String label) {
    return UNSAID
        .matcher(Normalizer.normalize(label, Normalizer.Form.NFKC))
        .replaceAll("")
        .toLowerCase(Locale.ROOT);
  }

  public List<String> fields() {
    return fields;
  }

  public Optional<String> fieldOf(String label) {
    return Optional.ofNullable(fieldOfLabel.get(essence(label)));
  }

  public boolean isSubstitute(String label) {
    return substitutes.contains(essence(label));
  }

  /**
   * Whether the label begins or ends with one of the field's labels, as "Phone (work)" does with
   * "Phone".
   */
  public boolean resembles(String label, String field) {
    String given = essence(label);
    return fieldOfLabel.entrySet().stream()
        .anyMatch(
            own ->
                own.getValue().equals(field)
                    && !substitutes.contains(own.getKey())
                    && (given.startsWith(own.getKey())
                        || given.endsWith(own.getKey())
                        || (substitutes.contains(given) && own.getKey().endsWith(given))));
  }

  /** The field's first label, for a message. */
  public String shown(String field) {
    return requireNonNull(shown.get(field));
  }

  public String shown(Collection<String> some) {
    return some.stream().map(this::shown).collect(joining(", "));
  }
}
