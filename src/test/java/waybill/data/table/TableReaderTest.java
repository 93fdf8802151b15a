package waybill.data.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.Sheets.row;
import static waybill.testing.Sheets.workbook;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import waybill.data.text.TableFiles;
import waybill.durable.Hold;
import waybill.testing.OneDatabase;

@OneDatabase
class TableReaderTest {
  private static final FieldLabels LABELS =
      new FieldLabels(List.of("Name=Last name", "Phone", "Company"));
  private static final String HEADINGS = row(1, "Last name", "Phone", "Company");

  /** Each row as its number, and its values or its problem. */
  private static List<String> read(byte[] file) {
    Table table = TableReader.read(List.of(TableFiles.of(file)), LABELS, 100);
    return table.entries().stream()
        .map(
            entry ->
                entry.row().number()
                    + " "
                    + requireNonNullElseGet(
                        entry.problem(),
                        () ->
                            LABELS.fields().stream()
                                .map(field -> table.cell(entry.row(), field).text())
                                .collect(joining("|"))))
        .toList();
  }

  private static List<String> read(String csv) {
    return read(csv.getBytes(UTF_8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      General                               => 4915155501234       => 4915155501234
      General                               => 0.30000000000000004 => 0.3
      0.00E+00                              => 4.9E+12             => 4900000000000
      00000                                 => 1067                => 01067
      \\+0                                  => 4930555             => +4930555
      "0"#                                  => 1715550101          => 01715550101
      [<=9999999]###\\-####;\\(###\\)\\ ###\\-#### => 5550101      => 555-0101
      [<=9999999]###\\-####;\\(###\\)\\ ###\\-#### => 2125550101   => (212) 555-0101
      0#" "##" "##" "##" "##                => 612345678           => 06 12 34 56 78
      \\ #,##0.00\\ [$€-407]                => 1234567.895         => 1,234,567.90 €
      _(#,##0_);[Red]\\(#,##0\\)            => -1250               => (1,250)
      0.0#%                                 => -0.125              => -12.5%
      dd\\.mm\\.yyyy                        => 46418               => 31.01.2027
      [$-409]d-mmm-yy\\ h:mm\\ AM/PM;@      => 46418.5625          => 31-Jan-27 1:30 PM
      [h]:mm:ss                             => 1.5                 => 36:00:00
      ggge\\年m\\月 => 46418 => 2027-01-31
      `0;\\-0\\ ` => -5 => -5
      """)
  void aNumberIsWhatThePersonSaw(String format, String stored, String shown) {
    assertThat(
            read(
                workbook(
                    format, HEADINGS + row(2, "Lee", "<c s='1'><v>" + stored + "</v></c>", "Ink"))))
        .containsExactly("2 Lee|" + shown + "|Ink");
  }

  @Test
  void otherKindsOfCellAndRowsThatCannotBeTaken() {
    String rows =
        row(1, "Fair")
            + row(3, "No.", "COMPANY", "last_name", "Phone *")
            + row(
                4,
                "1",
                "<c t='s'><v>0</v></c>",
                "<c t='str'><f>A1</f><v>Lee_x000D__x000A_Jr</v></c>",
                "<c s='2'><v>46418</v></c>")
            + row(5, "2")
            + row(6, "3", "Ink", "<c t='e'><f>1/0</f><v>#DIV/0!</v></c>")
            + row(7, "4", "Ink", "<c><f>A1</f></c>")
            + row(8, "5", "Ink", "Lee", "<c><v>1.23456789012345E+16</v></c>")
            + row(9, "6", "Ink", "Lee", "1", "stray")
            + row(10, "7", "Ink", "Lee").replace("<row ", "<row hidden='1' ")
            + row(12, "", "Exported today");

    assertThat(read(workbook("General", row(1, "Notes"), rows, HEADINGS)))
        .map(line -> line.replaceFirst("\\. .*", ""))
        .containsExactly(
            "4 Lee\nJr|2027-01-31|shared",
            "6 the Last name shows the error #DIV/0!",
            "7 the Last name is a formula that was never calculated",
            "8 the Phone has more digits than a spreadsheet keeps of a number",
            "9 it has more cells than there are headings",
            "10 it is hidden or filtered out",
            "12 it has only one value, so it may be a note or a total");
  }

  /** LibreOffice 7.4 has saved the workbook, and the CSV file of what it shows. */
  @Test
  void aSavedWorkbookGivesWhatItsProgramShows() throws IOException {
    Path folder = Path.of("src/test/resources/sheets");

    assertThat(read(Files.readAllBytes(folder.resolve("formats.xlsx"))))
        .hasSize(12)
        .isEqualTo(read(Files.readAllBytes(folder.resolve("formats.csv"))));
  }

  @Test
  void aCsvRowThatAStrayDelimiterHasShiftedIsRefusedThoughItsLastCellIsEmpty() {
    assertThat(
            read(
                "Name,Phone,Company\nLee, Jr,555,\n\nLee,4.9E+12,Ink\nLee,=\"0171\",Ink\nLee,'+49 30"))
        .map(line -> line.replaceFirst("\\. .*", ""))
        .containsExactly(
            "2 it has more cells than there are headings",
            "4 the Phone '4.9E+12' may have been rounded by a spreadsheet",
            "5 Lee|0171|Ink",
            "6 Lee|+49 30|");
    assertThat(read("Name,Phone,Company\nLee, Jr,555,\nRoth, Sr,556,"))
        .hasSize(2)
        .allMatch(line -> line.contains("more cells than there are headings"));
    assertThat(read("Name;Phone;Company;\nLee;1;Ink;\nRoth;2;Bau;"))
        .containsExactly("2 Lee|1|Ink", "3 Roth|2|Bau");
    assertThat(read("\uFEFFName\tPhone\tCompany\r\nZoë\t1\tInk".getBytes(UTF_16LE)))
        .containsExactly("2 Zoë|1|Ink");
  }

  private static byte[] merged(String rows, String... ranges) {
    return workbook(
        "0",
        rows
            + "</sheetData><mergeCells>"
            + Stream.of(ranges).map(range -> "<mergeCell ref='" + range + "'/>").collect(joining())
            + "</mergeCells><sheetData>");
  }

  @Test
  void aMergedCellCountsForEachOfItsRowsAndMakesNoLeadTwice() {
    String rows =
        HEADINGS
            + row(2, "Eva", "1", "Bau")
            + row(3, "Max", "2", "left over")
            + row(4, "Lee", "3", "Ink")
            + row(5)
            + row(6, "Sato 4", "", "Nord");

    assertThat(read(merged(rows, "C2:C3", "A4:A5", "B4:B5", "C4:C5", "A6:B6")))
        .containsExactly(
            "2 Eva|1|Bau",
            "3 Max|2|Bau",
            "4 Lee|3|Ink",
            "6 the Phone is merged with the cell on its left. Give each column a value of its own");
  }

  @Test
  void whatLibrariesWriteIsReadOrNamed() {
    String rows =
        HEADINGS
            + row(
                3,
                "Ada",
                "<c s='' t='n'><v>5</v></c>",
                "<c t='d' s='2'><v>2026-03-02T00:00:00Z</v></c>")
            + row(
                    0,
                    "Max",
                    "6",
                    "<c t='inlineStr'><is><r><t>Ba</t></r><r><t>u</t></r><rPh><t>x</t></rPh></is></c>")
                .replace(" r='0'", "")
            + row(5, "Eva", "7", "<c><f>A5</f><v></v></c>")
            + row(6, "Lee", "8", "<c t='str'><f>A9</f><v></v></c>")
            + row(7, "Total", "3", "");

    assertThat(read(workbook("0", rows)))
        .map(line -> line.replaceFirst("\\. .*", ""))
        .containsExactly(
            "3 Ada|5|2026-03-02",
            "4 Max|6|Bau",
            "5 the Company is a formula that was never calculated",
            "6 Lee|8|",
            "7 it seems to be a total");
    assertThatThrownBy(
            () -> read(workbook("0", HEADINGS + row(2, "A", "1", "x") + row(2, "B", "2", "y"))))
        .hasMessageContaining("its row 2 comes after row 2");
  }

  @Test
  void aSecondChoiceCountsWhereTheFirstIsEmpty() {
    Table table =
        TableReader.read(
            List.of(TableFiles.of("Mobile,Name,Phone\n1,Lee,2\n3,Roth,".getBytes(UTF_8))),
            new FieldLabels(List.of("Name", "Phone>Mobile")),
            9);

    assertThat(table.entries())
        .extracting(entry -> table.cell(entry.row(), "Phone").text())
        .containsExactly("2", "3");
  }

  static Stream<Arguments> refusals() {
    String lee = row(2, "Lee", "1", "Ink");
    return Stream.of(
        Arguments.of("Name,Phone,Company\nZoë,1,Ink".getBytes(ISO_8859_1), "not UTF-8"),
        Arguments.of("Name,Phone\nLee,1".getBytes(UTF_8), "the row of headings lacks Company"),
        Arguments.of(
            "Name,Last name,Phone,Company".getBytes(UTF_8),
            "more than one column could be the Last name"),
        Arguments.of(
            ("Name,Phone,Company" + "\na,b,c".repeat(101)).getBytes(UTF_8), "more than 100 rows"),
        Arguments.of(",".repeat(5_000_000).getBytes(UTF_8), "more than 20000 cells"),
        Arguments.of(HexFormat.of().parseHex("d0cf11e0a1b11ae10000"), "old .xls workbook"),
        Arguments.of(Arrays.copyOf(workbook("0", HEADINGS), 300), "is damaged"),
        Arguments.of(
            workbook("0", HEADINGS + lee, HEADINGS + row(2, "Roth", "2", "Bau")),
            "more than one table with those headings: Sheet1, Sheet2"),
        Arguments.of(
            workbook("0", HEADINGS + " ".repeat(41 << 20)), "larger than 40 MB when unpacked"),
        Arguments.of(
            workbook("0", HEADINGS + row(2, "<c t='s'><v>2000000000</v></c>")),
            "a text that is missing"),
        Arguments.of(
            workbook("0", HEADINGS + row(2, "<c r='ZZZZZZ2'><v>1</v></c>")), "too many cells"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("refusals")
  void aFileThatCannotBeTakenIsHeldWithItsCause(byte[] file, String cause) {
    assertThatThrownBy(() -> read(file)).isInstanceOf(Hold.class).hasMessageContaining(cause);
  }

  @Test
  void aSubtotalIsNoEntryWhateverItsLabel() {
    Table table =
        TableReader.read(
            List.of(
                TableFiles.of(
                    workbook(
                        "0",
                        row(1, "Name", "Phone")
                            + row(2, "Acme Total", "<c><f>SUBTOTAL(9,B1:B1)</f><v>2</v></c>")))),
            new FieldLabels(List.of("Name", "Phone")),
            9);
    assertThat(table.entries())
        .extracting(Table.Entry::problem)
        .containsExactly("the Phone is a subtotal. Delete that row");
  }
}
