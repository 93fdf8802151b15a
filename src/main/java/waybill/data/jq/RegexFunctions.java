package waybill.data.jq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.internal.misc.OnigUtils;
import org.joni.Matcher;
import org.joni.Option;
import org.joni.Region;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;

/**
 * The search behind match, test, capture, scan, split, sub and gsub. The library's never gets past
 * an empty match, and reads what it has matched in the machine's charset.
 */
final class RegexFunctions {
  private final byte[] text;
  private final OnigUtils.Pattern pattern;
  private final List<Match> matches = new ArrayList<>();

  /** Where a match and each of its groups begin and end, in bytes, or -1 for an unused group. */
  private record Match(List<Integer> begins, List<Integer> ends) {}

  private RegexFunctions(JsonNode in, JsonNode regex, JsonNode flags, boolean global)
      throws JsonQueryException {
    String letters = flags.isNull() ? "" : FunctionScope.string(flags);
    text = FunctionScope.string(in).getBytes(UTF_8);
    pattern = new OnigUtils.Pattern(FunctionScope.string(regex), letters.replace("n", ""));
    Matcher matcher = pattern.regex.matcher(text);
    matcher.setTimeout(JqLimits.LONGEST_SEARCH.toNanos());
    int from = 0;
    while (from <= text.length && finds(matcher, from)) {
      JqLimits.require(matches.size() + 1L, 0);
      from = matcher.getEnd();
      boolean empty = from == matcher.getBegin();
      if (!(empty && letters.contains("n"))) {
        matches.add(found(matcher.getEagerRegion()));
        if (!global && !pattern.global) {
          break;
        }
      }
      if (empty) {
        do {
          from++;
        } while (from < text.length && !beginsCharacter(from));
      }
    }
  }

  private boolean finds(Matcher matcher, int from) {
    JqLimits.count();
    int found = matcher.search(from, text.length, Option.NONE);
    if (found == Matcher.INTERRUPTED) {
      throw BodyInput.stop(
          "its regular expression searches for more than "
              + JqLimits.LONGEST_SEARCH.toSeconds()
              + " s, the limit");
    }
    return found >= 0;
  }

  static void addTo(FunctionScope functions) {
    functions.add(
        "_match_impl",
        3,
        (in, values) -> {
          RegexFunctions search = new RegexFunctions(in, values.get(0), values.get(1), false);
          return values.get(2).asBoolean() ? !search.matches.isEmpty() : search.described();
        });
    functions.add(
        "split",
        2,
        (in, values) -> new RegexFunctions(in, values.get(0), values.get(1), true).gaps());
    functions.add(
        "_around",
        2,
        (in, values) -> {
          RegexFunctions search = new RegexFunctions(in, values.get(0), values.get(1), false);
          return Json.array().add(search.gaps()).add(search.namedGroups());
        });
    // With several results for each match, the first ones make the first text, and so on.
    functions.define(
        """
        def splits($regex; $flags): split($regex; $flags)[];
        def _sub_impl($regex; replacement; $flags):
          _around($regex; $flags) as [$gaps, $groups]
          | ($groups | map([replacement | "" + .])) as $texts
          | range($texts | map(length) | min // 1) as $choice
          | [range($texts | length) as $at | $gaps[$at], $texts[$at][$choice]] + $gaps[-1:]
          | join("");
        """);
  }

  private static Match found(Region region) {
    Match match = new Match(new ArrayList<>(), new ArrayList<>());
    for (int group = 0; group < region.getNumRegs(); group++) {
      match.begins().add(region.getBeg(group));
      match.ends().add(region.getEnd(group));
    }
    return match;
  }

  /** The texts before, between and after the matches. */
  private ArrayNode gaps() {
    ArrayNode gaps = Json.array();
    int from = 0;
    for (Match match : matches) {
      gaps.add(new String(text, from, match.begins().get(0) - from, UTF_8));
      from = match.ends().get(0);
    }
    return gaps.add(new String(text, from, text.length - from, UTF_8));
  }

  private ArrayNode namedGroups() {
    ArrayNode all = Json.array();
    for (Match match : matches) {
      ObjectNode groups = all.addObject();
      for (int group = 1; group < match.begins().size(); group++) {
        if (pattern.names[group] != null) {
          groups.put(pattern.names[group], string(match, group));
        }
      }
    }
    return all;
  }

  /** The matches as jq's match gives them, with offsets in characters. */
  private ArrayNode described() {
    int[] offsets = new int[text.length + 1];
    for (int at = 0; at < text.length; at++) {
      offsets[at + 1] = offsets[at] + (beginsCharacter(at) ? 1 : 0);
    }
    ArrayNode all = Json.array();
    for (Match match : matches) {
      ArrayNode captures = describe(all.addObject(), match, 0, offsets).putArray("captures");
      for (int group = 1; group < match.begins().size(); group++) {
        describe(captures.addObject(), match, group, offsets).put("name", pattern.names[group]);
      }
    }
    return all;
  }

  private ObjectNode describe(ObjectNode into, Match match, int group, int[] offsets) {
    int begin = match.begins().get(group);
    return into.put("offset", begin < 0 ? -1 : offsets[begin])
        .put("length", begin < 0 ? 0 : offsets[match.ends().get(group)] - offsets[begin])
        .put("string", string(match, group));
  }

  private @Nullable String string(Match match, int group) {
    int begin = match.begins().get(group);
    return begin < 0 ? null : new String(text, begin, match.ends().get(group) - begin, UTF_8);
  }

  private boolean beginsCharacter(int at) {
    return (text[at] & 0xC0) != 0x80;
  }
}
