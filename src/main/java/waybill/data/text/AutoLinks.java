package waybill.data.text;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import waybill.base.Json;

/** Removes the link targets that mail clients add to a value when they turn HTML into text. */
final class AutoLinks {
  private static final Pattern LINK =
      Pattern.compile(
          "( ?)(?:<((?:https?://|mailto:|tel:|callto:)[^<>\\s]*+|[+(\\d][-+()\\d%.]{4,40})>|\\[(mailto:[^]\\s]*+)])");

  /** A host or an address, which a converter or a mail filter has repeated in other brackets. */
  private static final Pattern REPEATED =
      Pattern.compile(
          "(?i)(?<![^\\s])\\[?([\\p{L}\\d][^\\s\\[\\]()]{0,200}+)(?<=[.@][^\\s]{2,100})]? ?[\\[(](?:https?://|mailto:)?\\1/?[\\])]");

  private AutoLinks() {}

  static ObjectNode removedFrom(ObjectNode object) {
    object.properties().forEach(field -> field.setValue(clean(field.getValue())));
    return object;
  }

  private static JsonNode clean(JsonNode value) {
    if (value instanceof ObjectNode object) {
      return removedFrom(object);
    }
    if (value instanceof ArrayNode array) {
      return Json.array().addAll(array.valueStream().map(AutoLinks::clean).toList());
    }
    return value.isTextual()
        ? TextNode.valueOf(RewrittenLinks.restore(withoutTargets(value.textValue())))
        : value;
  }

  private static String withoutTargets(String value) {
    if (value.chars().noneMatch(c -> c == '<' || c == '[' || c == '(')) {
      return value;
    }
    String text = REPEATED.matcher(value).replaceAll("$1");
    return LINK.matcher(text).replaceAll(link -> isAdded(text, link) ? "" : "$0");
  }

  /**
   * Whether a mail client added this link target. Outlook writes it right after the text. A target
   * that follows a space counts only if it repeats the word before it.
   */
  private static boolean isAdded(String text, MatchResult link) {
    if (link.start() == 0) {
      return false;
    }
    String target = requireNonNullElse(link.group(2), link.group(3));
    String word =
        essence(text.substring(text.lastIndexOf(' ', link.start() - 1) + 1, link.start()));
    return (link.group(1).isEmpty() && target.contains(":"))
        || (word.length() > 1 && essence(target).contains(word));
  }

  private static String essence(String text) {
    return text.replaceAll("%\\p{XDigit}{2}|[^\\p{L}\\d]", "").toLowerCase(Locale.ROOT);
  }
}
