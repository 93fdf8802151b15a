package waybill.data.text;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import waybill.data.table.FieldLabels;

/**
 * One line of a form mail, read as if it were a label. Whether it is one depends on the whole form.
 *
 * @param beside what follows the label on its line
 * @param text the whole line, for when it is part of a value
 * @param field the wanted field that has this label
 */
record FormLine(
    Style style,
    String label,
    String beside,
    String text,
    @Nullable String field,
    boolean endsCell) {
  static final int LONGEST_LABEL = 100;

  /** How a label is set apart from its value. The most reliable style comes first. */
  enum Style {
    /** The first cell of a table's row. */
    CELL,
    /** Between dashes, as WPForms writes plain text. */
    RULED,
    BOLD,
    COLON,
    /**
     * Not set apart, as in Formspree's plain text. Lines that are not labels get this style too.
     */
    BARE
  }

  private static final Pattern RULED = Pattern.compile("--- (.{1,100}) ---");
  private static final Pattern BOLD =
      Pattern.compile(
          "(?s)(?:[\uFDD0 ]*\uFDD0([^\uFDD0:：]{1,100}+)[:： *]*+\uFDD0[\uFDD0 ]*+|\\*\\*?+([^*:：\\s][^*:：]{0,99}+)[:： ]*+\\*\\*?+ *+)[:：]?(.*)");
  private static final Pattern COLON =
      Pattern.compile("(?s)([^:：\\t]{1,100}+)(?!(?<=\\d):\\d|://)[:：\\t](.*)");
  private static final Pattern MARKS = Pattern.compile("[\uFDD0-\uFDD2]");
  private static final Pattern DASHES = Pattern.compile("(?s)--|-- .*");
  private static final Pattern SALUTATION =
      Pattern.compile(
          "(?iu)(?:(?:with |mit |best |kind |warm |many |yours |viele |beste |liebe |freundlichen? )*+"
              + "(?:regards|wishes|sincerely|faithfully|thanks|thank you|cheers|grüßen?|grüssen?|gruß|cordialement|saludos)|best)[,.!]?");
  private static final Pattern FOOTER =
      Pattern.compile(
          "(?is)[-_=*]{3,}+|(?:sent (?:from|via|by)|powered by|view submission|submitted (?:\\d|on|at|from)|mark as spam|this (?:e-?mail|message) was sent).*");

  static FormLine of(String raw, FieldLabels labels) {
    String text = MARKS.matcher(raw).replaceAll("").strip();
    String line = raw.replace(FormHtml.END_OF_CELL, "").strip();
    BiFunction<Style, List<String>, FormLine> as =
        (style, parts) ->
            new FormLine(
                style,
                parts.get(0).strip(),
                MARKS.matcher(parts.get(1)).replaceAll("").strip(),
                text,
                parts.get(0).length() > LONGEST_LABEL
                    ? null
                    : labels.fieldOf(parts.get(0)).orElse(null),
                raw.contains(FormHtml.END_OF_CELL));
    Matcher ruled = RULED.matcher(text);
    Matcher bold = BOLD.matcher(line.substring(0, Math.min(line.length(), 3 * LONGEST_LABEL)));
    Matcher colon = COLON.matcher(text);
    if (line.contains(FormHtml.LABEL_CELL)) {
      return as.apply(Style.CELL, List.of(text, ""));
    } else if (ruled.matches()) {
      return as.apply(Style.RULED, List.of(ruled.group(1), ""));
    } else if (!text.isEmpty() && bold.matches()) {
      return as.apply(
          Style.BOLD,
          List.of(requireNonNullElse(bold.group(1), bold.group(2)), line.substring(bold.start(3))));
    }
    return colon.matches()
        ? as.apply(Style.COLON, List.of(colon.group(1), colon.group(2)))
        : as.apply(Style.BARE, List.of(text, ""));
  }

  boolean isBlank() {
    return text.isEmpty();
  }

  /** Whether the line has a wanted field's label, in any style but {@code BARE}. */
  boolean namesField() {
    return field != null && style != Style.BARE;
  }

  /** Whether what follows may be somebody's signature. */
  boolean beginsSignature() {
    return DASHES.matcher(text).matches()
        || (text.length() < LONGEST_LABEL && SALUTATION.matcher(text).matches());
  }

  /** Whether the line belongs to no value: it is a ruled line, or a form service's footer. */
  boolean beginsFooter() {
    return DASHES.matcher(text).matches() || FOOTER.matcher(text).matches();
  }
}
