package waybill.data.table;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;

/**
 * The rows below a row of headings.
 *
 * @param columns the column of each field
 * @param delimiter the CSV file's delimiter, or null for a workbook
 */
public record Table(
    Map<String, Integer> columns,
    SheetRow headings,
    List<Table.Entry> entries,
    @Nullable Character delimiter) {

  /** A row, with the reason why it cannot be taken, or with null if it can. */
  public record Entry(SheetRow row, @Nullable String problem) {}

  public Cell cell(SheetRow row, String field) {
    return row.cell(requireNonNull(columns.get(field)));
  }

  /** The row's fields, as text. */
  public ObjectNode values(SheetRow row) {
    ObjectNode values = Json.object();
    columns.forEach((field, column) -> values.put(field, row.cell(column).text()));
    return values;
  }

  /**
   * The cell after the field's cell, if it could be the rest of a value that an unquoted comma
   * split. That goes unnoticed only in a comma-separated file whose last column is not wanted, and
   * so may be empty.
   */
  public Optional<String> cutOffFrom(SheetRow row, String field) {
    return Objects.equals(delimiter, ',') && !columns.containsValue(headings.width() - 1)
        ? Optional.of(row.cell(requireNonNull(columns.get(field)) + 1).text())
        : Optional.empty();
  }
}
