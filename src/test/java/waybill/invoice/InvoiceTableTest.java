package waybill.invoice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.base.Json;
import waybill.testing.OneDatabase;
import waybill.testing.Sheets;

@OneDatabase
class InvoiceTableTest {
  private static Map<Long, InvoiceRequest> read(String file) {
    return InvoiceTable.read(file.getBytes(UTF_8));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "invoice,vendor,amount,currency\nA-1,Küte,1234.5,EUR",
        "\uFEFFsep=;\r\nOpen \"invoices\", May\r\n;;;\r\n\r\n CURRENCY ;Invoice No.;Note;Supplier;Amount;\r\n;;;;\r\neur;A-1;x;Küte ;\"1.234,50 €\";\r\n\r\n",
        "Invoice\tVendor\tAmount\tCurrency\nA-1\tKüte\t1\u00A0234,5\tEUR\nInvoice\tVendor\tAmount\tCurrency\n",
        "invoice, vendor, amount, currency\nA-1, \"Küte\", \"EUR 1,234.50\", EUR"
      })
  void readsAFileAsFinanceSavesIt(String file) {
    assertThat(read(file).values())
        .containsExactly(new InvoiceRequest("Küte", "A-1", new BigDecimal("1234.50"), "EUR"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "0,125|0.125",
        "1'234.5|1234.50",
        "1.234.567|1234567.00",
        "12,34,567.8|1234567.80",
        "1234,567|1234.567",
        ",5|0.50"
      })
  void readsAnAmountThatHasOneMeaning(String text, String amount) {
    assertThat(AmountParser.parse(text, "EUR")).isEqualTo(amount);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1;V;1.234;EUR|row 3: the amount '1.234' is ambiguous. Write 1234.00",
        "1;V;12,500;EUR|ambiguous",
        "1;V;-5;EUR|not a positive",
        "1;V;1,2E+3;EUR|may have been rounded",
        "1;V;12 50;EUR|not a positive",
        "1;V;$5;EUR|is not in EUR",
        "1;V;5;Euro|three-letter",
        "1;;5;EUR|vendor is missing",
        "1,23E+11;V;5;EUR|rounded by a spreadsheet",
        "1;V;5;EUR;x|more cells",
        "1;\"V;5;EUR|not valid CSV"
      })
  void refusesWithTheRowAndCause(String row, String cause) {
    assertThatThrownBy(() -> read("invoice;vendor;amount;currency\n\n" + row))
        .isInstanceOf(InvalidInput.class)
        .hasMessageContaining(cause);
  }

  @Test
  void auditCellsCannotBecomeFormulas() throws IOException {
    ByteArrayOutputStream csv = new ByteArrayOutputStream();
    AuditLog.writeCsv(
        Stream.of(
            Json.object().put("vendor", "=1+1").put("who", " @x").put("comment", "ok;-2\n+3")),
        csv);

    assertThat(csv.toString(UTF_8)).contains("'=1+1", "' @x", "ok;'-2\n'+3");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1,250.00", "12,50", "1,250,", "1.250,00"})
  void anAmountThatACommaMayHaveCutInTwoIsRefused(String amount) {
    assertThatThrownBy(
            () ->
                read(
                    "invoice,vendor,currency,amount,note\nZ-1,A,EUR,1.00,250.00\nZ-2,A,EUR,"
                        + amount))
        .hasMessageMatching("row 3: (the amount may be '" + amount + "'|it has more cells).*");
  }

  @Test
  void aWorkbooksAmountIsNotAmbiguousAndItsSignMustFit() {
    Function<String, byte[]> file =
        format ->
            Sheets.workbook(
                format,
                Sheets.row(1, "Invoice", "Vendor", "Amount", "Currency")
                    + Sheets.row(
                        2,
                        "<c><v>4915155501234</v></c>",
                        "Kite",
                        "<c s='1'><v>1250</v></c>",
                        "EUR"));

    assertThat(InvoiceTable.read(file.apply("#,##0\\ \"€\"")).values())
        .containsExactly(
            new InvoiceRequest("Kite", "4915155501234", new BigDecimal("1250.00"), "EUR"));
    assertThatThrownBy(() -> InvoiceTable.read(file.apply("\"$\"#,##0")))
        .hasMessageContaining("is not in EUR");
  }
}
