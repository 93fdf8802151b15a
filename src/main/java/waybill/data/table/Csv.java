package waybill.data.table;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import waybill.base.Causes;
import waybill.durable.Hold;

/** The rows of a CSV file. */
final class Csv {
  /**
   * Matches the guards {@code ="007"} and {@code '+49}, by which exports keep a spreadsheet from
   * reading text as a number or a formula.
   */
  private static final Pattern GUARDED =
      Pattern.compile("=\"([^\"]*+)\"|'([-+=@].*+)", Pattern.DOTALL);

  private static final int LARGEST = 10 << 20;
  private static final int WIDEST = 20_000;

  private Csv() {}

  /**
   * Parses the text with each delimiter in turn, until the reader returns true because it has found
   * its table. Returns whether it did.
   */
  static boolean withEachDelimiter(String text, BiPredicate<Character, Iterator<SheetRow>> reader) {
    if (text.length() > LARGEST) {
      throw new Hold("the CSV file is larger than 10 MB. Send it in parts.");
    }
    for (char delimiter : ",;\t|".toCharArray()) {
      CSVFormat format =
          CSVFormat.EXCEL
              .builder()
              .setDelimiter(delimiter)
              .setIgnoreSurroundingSpaces(true)
              .setLenientEof(false)
              .get();
      if (text.lines()
          .anyMatch(
              line ->
                  line.length() > WIDEST
                      && line.chars().filter(c -> c == delimiter).count() > WIDEST)) {
        throw new Hold("a row of the CSV file has more than " + WIDEST + " cells");
      }
      try (CSVParser parser = CSVParser.parse(text, format)) {
        if (reader.test(delimiter, parser.stream().map(Csv::row).iterator())) {
          return true;
        }
      } catch (IOException | UncheckedIOException e) {
        throw new Hold("the file is not valid CSV: " + Causes.describe(e));
      }
    }
    return false;
  }

  private static SheetRow row(CSVRecord record) {
    return new SheetRow(record.getRecordNumber(), record.stream().map(Csv::cell).toList(), false);
  }

  private static Cell cell(String text) {
    Matcher guarded = GUARDED.matcher(text);
    return text.isEmpty()
        ? Cell.EMPTY
        : Cell.of(
            guarded.matches() ? requireNonNullElse(guarded.group(1), guarded.group(2)) : text);
  }
}
