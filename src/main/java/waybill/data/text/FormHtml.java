package waybill.data.text;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import waybill.data.table.FieldLabels;

/**
 * Writes marks into a form's HTML, so that its text still shows what was bold and what stood in a
 * cell.
 */
final class FormHtml {
  /** The marks are Unicode noncharacters, which are reserved for a program's own use. */
  static final String BOLD = "\uFDD0";

  static final String LABEL_CELL = "\uFDD1";
  static final String END_OF_CELL = "\uFDD2";

  private static final Set<String> BOLD_TAGS =
      Set.of("b", "strong", "th", "dt", "label", "h1", "h2", "h3", "h4", "h5", "h6");
  private static final Pattern BOLD_STYLE =
      Pattern.compile("(?i)font-weight\\s*+:\\s*+(bold|[6-9]00)");

  private FormHtml() {}

  static void mark(Document document, FieldLabels labels) {
    Map<Element, List<List<Element>>> tables = new LinkedHashMap<>();
    for (Element row : document.getElementsByTag("tr")) {
      pair(row)
          .ifPresent(
              cells -> tables.computeIfAbsent(row.parent(), table -> new ArrayList<>()).add(cells));
    }
    // A table with no wanted label in its first column is only the mail's layout.
    tables
        .values()
        .removeIf(
            rows -> rows.stream().allMatch(cells -> labels.fieldOf(cells.get(0).text()).isEmpty()));
    for (Element element : document.body().getAllElements()) {
      if (BOLD_TAGS.contains(element.normalName())
          || BOLD_STYLE.matcher(element.attr("style")).find()) {
        element.prependText(BOLD).appendText(BOLD);
      }
      if (element.isBlock() && !element.nameIs("li") && !element.nameIs("br")) {
        element.appendChild(new Element("br")).appendChild(new Element("br"));
      }
    }
    tables.values().stream()
        .flatMap(List::stream)
        .forEach(
            cells -> {
              cells.get(0).text(LABEL_CELL + cells.get(0).text().replace(BOLD, ""));
              cells.get(1).appendText(END_OF_CELL);
            });
  }

  /** The row's label cell and value cell, if its other cells are only spacers. */
  private static Optional<List<Element>> pair(Element row) {
    if (row.childrenSize() < 2
        || row.childrenSize() > 5
        || row.children().stream().anyMatch(cell -> cell.selectFirst("table") != null)) {
      return Optional.empty();
    }
    List<Element> filled =
        row.children().stream().filter(cell -> !cell.text().matches("[\\s\\h:]*+")).toList();
    if (filled.isEmpty()
        || filled.size() > 2
        || filled.get(0).text().length() > FormLine.LONGEST_LABEL) {
      return Optional.empty();
    }
    Element last = row.child(row.childrenSize() - 1);
    if (filled.size() == 1 && filled.get(0).equals(row.child(0))) {
      return Optional.of(List.of(filled.get(0), last));
    }
    return Optional.of(filled).filter(cells -> cells.size() == 2);
  }
}
