package waybill.durable.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.base.NamedFile;
import waybill.durable.queue.Payload;

/**
 * Looks for one record that has all the wanted words. In JSON, each entry of a list is a record,
 * together with the values around the list.
 */
final class RecordMatch {
  /** The border between two objects of a list that cannot be parsed, or that stands in a text. */
  private static final Pattern BETWEEN_OBJECTS = Pattern.compile("}[\\s,>]*+\\{");

  /** Two names with a hyphen between them, which are no part of an address or a longer word. */
  private static final Pattern DOUBLE_NAME =
      Pattern.compile(
          "(?<![\\p{L}\\p{M}@._+-])\\p{Lu}[\\p{Ll}\\p{M}]++-\\p{Lu}[\\p{Ll}\\p{M}]++(?![\\p{L}-]|\\S{0,64}@)");

  private static final int AROUND = 60;

  private final Set<String> wanted;
  private final BiPredicate<NamedFile, Consumer<String>> files;
  private @Nullable String excerpt;
  private boolean unreadable;

  /** {@code files} passes on a file's records, and returns false if it cannot read them all. */
  RecordMatch(Set<String> wanted, BiPredicate<NamedFile, Consumer<String>> files) {
    this.wanted = wanted;
    this.files = files;
  }

  /** The matching part of the first record that has all the words. */
  Optional<String> excerpt() {
    return Optional.ofNullable(excerpt);
  }

  boolean hasUnreadable() {
    return unreadable;
  }

  RecordMatch add(Payload payload) {
    add(payload.variables());
    return payload.form() == Payload.Form.JSON
        ? add(new String(payload.body(), UTF_8))
        : add(new NamedFile("", requireNonNullElse(payload.contentType(), ""), payload.body()));
  }

  private RecordMatch add(NamedFile file) {
    if (excerpt == null && !files.test(file, this::add)) {
      unreadable = true;
    }
    return this;
  }

  RecordMatch add(String text) {
    return add(TextNode.valueOf(text), new HashSet<>(wanted), List.of());
  }

  private RecordMatch add(JsonNode record, Set<String> lacking, List<String> around) {
    if (excerpt == null) {
      List<String> hits = new ArrayList<>(around);
      List<JsonNode> inner = new ArrayList<>();
      collect(record, lacking, hits, inner);
      if (excerpt == null && lacking.isEmpty()) {
        excerpt = Causes.line(String.join(" … ", hits));
      }
      inner.forEach(each -> add(each, new HashSet<>(lacking), hits));
    }
    return this;
  }

  /** Strikes the record's own words from {@code lacking}, and puts the records in it aside. */
  private void collect(
      JsonNode value, Set<String> lacking, List<String> hits, List<JsonNode> inner) {
    if (value.isArray()) {
      value.forEach(entry -> takeEntry(entry, entry, lacking, hits, inner));
    } else if (isListByKey(value)) {
      value
          .properties()
          .forEach(
              entry ->
                  takeEntry(
                      Json.object().set(entry.getKey(), entry.getValue()),
                      entry.getValue(),
                      lacking,
                      hits,
                      inner));
    } else if (value.isObject()) {
      Optional<NamedFile> file = fileOf(value);
      file.ifPresent(this::add);
      for (Map.Entry<String, JsonNode> field : value.properties()) {
        Optional<NamedFile> variable = bytesOf(field);
        if (variable.isPresent()) {
          add(variable.get());
        } else if (file.isEmpty() || !field.getKey().matches("content|text")) {
          strike(field.getKey().contains("@") ? field.getKey() : "", lacking, hits);
          collect(field.getValue(), lacking, hits, inner);
        }
      }
    } else if (value.isTextual() || value.isNumber()) {
      JsonNode json = SearchWords.jsonIn(value.asText());
      String[] objects = BETWEEN_OBJECTS.split(value.asText(), -1);
      if (json.isContainerNode()) {
        collect(json, lacking, hits, inner);
      } else if (objects.length > 1) {
        Stream.of(objects).map(TextNode::valueOf).forEach(inner::add);
      } else {
        strike(value.asText(), lacking, hits);
      }
    }
  }

  /**
   * A list may have several people, or the cells or fields of one. An entry counts as a cell if its
   * text, or its {@code value}, has nothing but wanted words.
   */
  private void takeEntry(
      JsonNode entry,
      JsonNode content,
      Set<String> lacking,
      List<String> hits,
      List<JsonNode> inner) {
    JsonNode cell = content.isObject() ? content.path("value") : content;
    if (cell.isValueNode() && wanted.containsAll(SearchWords.wanted(cell.asText()))) {
      strike(cell.asText(), lacking, hits);
    }
    inner.add(entry);
  }

  /** Whether the object's values are several objects of one shape. */
  private static boolean isListByKey(JsonNode value) {
    return value.size() > 1
        && value.valueStream().allMatch(JsonNode::isObject)
        && value
                .valueStream()
                .map(
                    each ->
                        each.propertyStream().map(Map.Entry::getKey).collect(Collectors.toSet()))
                .distinct()
                .count()
            == 1;
  }

  /** A stored variable in base64. A sender's own field may have such a name too. */
  private static Optional<NamedFile> bytesOf(Map.Entry<String, JsonNode> field) {
    try {
      return field.getKey().startsWith("bytes:") && field.getValue().isTextual()
          ? Optional.of(
              new NamedFile("", "", Base64.getDecoder().decode(field.getValue().asText())))
          : Optional.empty();
    } catch (IllegalArgumentException notBase64) {
      return Optional.empty();
    }
  }

  private static Optional<NamedFile> fileOf(JsonNode value) {
    try {
      return NamedFile.ifTyped(value);
    } catch (IllegalArgumentException noFile) {
      return Optional.empty();
    }
  }

  private void strike(String text, Set<String> lacking, List<String> hits) {
    Set<String> found = new LinkedHashSet<>();
    SearchWords.in(
        DOUBLE_NAME
            .matcher(text)
            .replaceAll(name -> wanted.containsAll(SearchWords.wanted(name.group())) ? "$0" : " "),
        word -> {
          if (lacking.remove(word)) {
            found.add(word);
          }
        });
    String lower = found.isEmpty() ? "" : text.toLowerCase(Locale.ROOT);
    int shownTo = -1;
    for (String word : found) {
      int at = Math.min(text.length(), Math.max(0, lower.indexOf(word)));
      if (at + word.length() > shownTo) {
        int from = Math.max(Math.max(0, shownTo), at - AROUND);
        shownTo = Math.min(text.length(), at + word.length() + AROUND);
        hits.add(text.substring(from, shownTo));
      }
    }
  }
}
