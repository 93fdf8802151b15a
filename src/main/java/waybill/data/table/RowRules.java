package waybill.data.table;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import waybill.durable.Hold;

/** Builds a table from the rows below its headings, and notes why any row cannot be taken. */
final class RowRules {
  private static final Pattern ROUNDED = Pattern.compile("\\d([.,]\\d+)?E\\+\\d+");

  private static final Pattern TOTAL =
      Pattern.compile(
          "(?iu)(grand |sub-? ?)?totals?:?|(sum|count|summe|gesamt(summe|ergebnis)?|zwischensumme|ergebnis|anzahl|totaal|totale|somme|suma):?");

  private final FieldLabels labels;
  private final SheetRow headings;
  private final @Nullable Character delimiter;
  private final Map<String, Integer> columns = new LinkedHashMap<>();

  /** The columns whose cells count where the field's own is empty. */
  private final Map<String, Integer> substitutes = new HashMap<>();

  RowRules(FieldLabels labels, SheetRow headings, @Nullable Character delimiter) {
    this.labels = labels;
    this.headings = headings;
    this.delimiter = delimiter;
    for (int column = 0; column < headings.cells().size(); column++) {
      Optional<String> field = labels.fieldOf(headings.cell(column).text());
      if (field.isPresent()
          && (labels.isSubstitute(headings.cell(column).text()) ? substitutes : columns)
                  .put(field.get(), column)
              != null) {
        throw new Hold("more than one column could be the " + labels.shown(field.get()));
      }
    }
    substitutes.forEach(columns::putIfAbsent);
  }

  private SheetRow withSubstitutes(SheetRow row) {
    if (substitutes.isEmpty()) {
      return row;
    }
    List<Cell> cells = new ArrayList<>(row.cells());
    substitutes.forEach(
        (field, column) -> {
          int own = requireNonNull(columns.get(field));
          if (row.cell(own).isEmpty() && !row.cell(column).isEmpty()) {
            SheetRows.put(cells, own, row.cell(column));
          }
        });
    return new SheetRow(row.number(), cells, row.hidden());
  }

  /**
   * Whether all its fields are merged with those of the row above, so that it is only that row's
   * lower part.
   */
  private boolean isRepeat(SheetRow row) {
    return filled(row) > 0
        && columns.values().stream()
            .map(row::cell)
            .allMatch(cell -> cell.merged() || cell.isEmpty());
  }

  private static boolean isTotal(SheetRow row) {
    List<String> words =
        row.texts().stream()
            .filter(text -> text.codePoints().anyMatch(Character::isLetter))
            .toList();
    return !words.isEmpty()
        && TOTAL.matcher(words.get(0)).matches()
        && (words.size() == 1 || words.get(0).endsWith(":"));
  }

  Table table(List<SheetRow> rows) {
    return new Table(
        columns,
        headings,
        rows.stream()
            .map(this::withSubstitutes)
            .filter(row -> !isOnlyNumbered(row) && !isRepeat(row))
            .map(row -> new Table.Entry(row, problem(row).orElse(null)))
            .toList(),
        delimiter);
  }

  /** Whether the row has nothing but a row number, like an unused line of a template. */
  private boolean isOnlyNumbered(SheetRow row) {
    return filled(row) == 0 && row.texts().stream().allMatch(text -> text.matches("\\d{0,6}+\\.?"));
  }

  private long filled(SheetRow row) {
    return columns.values().stream().filter(column -> !row.cell(column).isEmpty()).count();
  }

  private Optional<String> problem(SheetRow row) {
    if (row.width() > headings.width()
        || (delimiter != null && row.cells().size() > headings.cells().size())) {
      return Optional.of(
          "it has more cells than there are headings"
              + (delimiter == null
                  ? ""
                  : ". A value with a '%1$s' in it needs quotes, and a row may end in a '%1$s' only if the headings do"
                      .formatted(delimiter)));
    }
    if (row.hidden()) {
      return Optional.of("it is hidden or filtered out. Show it, or delete it");
    }
    if (filled(row) == 0) {
      return Optional.of("it has nothing under " + labels.shown(labels.fields()));
    }
    if (columns.size() > 2 && row.cells().stream().filter(cell -> !cell.isEmpty()).count() == 1) {
      return Optional.of("it has only one value, so it may be a note or a total");
    }
    if (columns.size() > 2 && isTotal(row)) {
      return Optional.of("it seems to be a total");
    }
    return columns.entrySet().stream()
        .flatMap(
            field ->
                problem(row.cell(field.getValue()))
                    .map(why -> "the " + labels.shown(field.getKey()) + " " + why)
                    .stream())
        .findFirst();
  }

  private static Optional<String> problem(Cell cell) {
    if (cell.equals(Cell.COVERED)) {
      return Optional.of(
          "is merged with the cell on its left. Give each column a value of its own");
    }
    return cell.problem() == null && ROUNDED.matcher(cell.text()).matches()
        ? Optional.of(
            "'"
                + cell.text()
                + "' may have been rounded by a spreadsheet. Format its column as text, and enter it again")
        : Optional.ofNullable(cell.problem());
  }
}
