package waybill.data.jq;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import waybill.base.Causes;
import waybill.base.settings.LikelyWord;
import waybill.durable.patterns.CheckedLanguage.Mistake;

/** Says what is wrong with a jq expression, in words for the person who typed it. */
record JqMistakes(Jq jq) {
  private static final Pattern HEADER_AS_NUMBER =
      Pattern.compile("\\bheader\\(\"(Camel\\w+)\"\\)\\s*(?:[!=]=|[<>]=?)\\s*\\d");

  List<Mistake> in(String expression) {
    try {
      return Stream.concat(
              jq.unknownIn(expression).stream()
                  .map(name -> new Mistake(name.text(), unknown(name))),
              HEADER_AS_NUMBER
                  .matcher(expression)
                  .results()
                  .map(header -> comparedAsNumber(header.group(1))))
          .toList();
    } catch (Jq.Unreadable e) {
      return List.of(unreadable(expression.strip().lines().toList(), e.line()));
    } catch (IllegalArgumentException e) {
      return List.of(new Mistake("", e.getMessage() + "."));
    }
  }

  private static Mistake comparedAsNumber(String header) {
    return new Mistake(
        header,
        "in jq the header " + header + " is a text. To compare it with a number, add | tonumber.");
  }

  private String unknown(Jq.Name name) {
    String word = name.text();
    if (word.startsWith("$")) {
      return "the jq does not define "
          + word
          + ". A route's variable is written variable(\""
          + word.substring(1)
          + "\").";
    }
    List<Jq.Name> known = jq.functions();
    String arities =
        known.stream()
            .filter(function -> function.text().equals(word))
            .map(function -> String.valueOf(function.arity()))
            .collect(Collectors.joining(" or "));
    if (!arities.isEmpty()) {
      return "jq's %s takes %s %s, not %d. Semicolons separate them."
          .formatted(word, arities, arities.equals("1") ? "argument" : "arguments", name.arity());
    }
    String advice = LikelyWord.question(word, known.stream().map(Jq.Name::text).toList());
    return "jq has no function "
        + word
        + "."
        + (advice.isEmpty() && name.arity() == 0
            ? " A field of the body is written ." + word + ", and a text needs quotes."
            : advice);
  }

  private static Mistake unreadable(List<String> lines, int at) {
    if (at == 0) {
      return new Mistake(
          lines.isEmpty() ? "jq" : lines.get(lines.size() - 1).strip(),
          "the jq cannot be read to its end. A closing bracket, a quote or an end may be missing.");
    }
    String line = lines.get(Math.min(lines.size(), at) - 1).strip();
    return new Mistake(
        line,
        "the jq cannot be read at "
            + Causes.line(line)
            + ". A comma, a colon or a bracket may be missing there, or on the line before.");
  }
}
