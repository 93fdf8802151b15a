package waybill.data.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.aalto.stax.OutputFactoryImpl;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.time.LocalDateTime;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import waybill.base.Json;
import waybill.durable.Hold;

/**
 * Writes rows as an XLSX workbook with one sheet. The libraries for that put the time into the
 * file, but a call that is repeated must have the same bytes.
 */
final class WorkbookWriter {
  private static final int MOST_COLUMNS = 16_384;
  private static final int MOST_ROWS = 1_048_576;
  private static final int MOST_DIGITS = 15;
  private static final int LONGEST_CELL = 32_767;
  private static final String SCHEMAS = "http://schemas.openxmlformats.org/";
  private static final String MAIN = SCHEMAS + "spreadsheetml/2006/main";
  private static final String LINK =
      "<Relationships xmlns='"
          + SCHEMAS
          + "package/2006/relationships'><Relationship Id='rId1' Type='"
          + SCHEMAS
          + "officeDocument/2006/relationships/%s' Target='%s'/></Relationships>";

  /** What XML cannot hold, and what a reader would take for the escape of such a character. */
  private static final Pattern TO_ESCAPE =
      Pattern.compile("[\\x00-\\x08\\x0B-\\x1F\\uFFFE\\uFFFF\\p{Cs}]|_(?=x\\p{XDigit}{4}_)");

  private WorkbookWriter() {}

  static void write(List<String> headings, Iterator<? extends JsonNode> rows, OutputStream out)
      throws IOException {
    if (headings.size() > MOST_COLUMNS) {
      throw new Hold("the table has more than 16,384 columns, the limit of a sheet");
    }
    try (ZipOutputStream zip = new ZipOutputStream(out)) {
      String types = "application/vnd.openxmlformats-officedocument.spreadsheetml.";
      part(
          zip,
          "[Content_Types].xml",
          "<Types xmlns='"
              + SCHEMAS
              + "package/2006/content-types'><Default Extension='rels' ContentType='application/vnd.openxmlformats-package.relationships+xml'/>"
              + "<Override PartName='/xl/workbook.xml' ContentType='"
              + types
              + "sheet.main+xml'/><Override PartName='/xl/worksheets/sheet1.xml' ContentType='"
              + types
              + "worksheet+xml'/></Types>");
      part(zip, "_rels/.rels", LINK.formatted("officeDocument", "xl/workbook.xml"));
      part(zip, "xl/_rels/workbook.xml.rels", LINK.formatted("worksheet", "worksheets/sheet1.xml"));
      part(
          zip,
          "xl/workbook.xml",
          "<workbook xmlns='"
              + MAIN
              + "' xmlns:r='"
              + SCHEMAS
              + "officeDocument/2006/relationships'><sheets><sheet name='Sheet1' sheetId='1' r:id='rId1'/></sheets></workbook>");
      part(zip, "xl/worksheets/sheet1.xml", "");
      XMLStreamWriter sheet = new OutputFactoryImpl().createXMLStreamWriter(zip, "UTF-8");
      sheet.writeStartElement("worksheet");
      sheet.writeDefaultNamespace(MAIN);
      sheet.writeStartElement("sheetData");
      row(sheet, 1, headings.stream().map(Json::of).toList());
      for (int number = 2; rows.hasNext(); number++) {
        row(sheet, number, headings.stream().map(rows.next()::path).toList());
      }
      sheet.writeEndDocument();
      sheet.flush();
    } catch (XMLStreamException e) {
      throw new IOException(e);
    }
  }

  private static void part(ZipOutputStream zip, String name, String xml) throws IOException {
    ZipEntry entry = new ZipEntry(name);
    entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
    zip.putNextEntry(entry);
    zip.write(
        ("<?xml version='1.0' encoding='UTF-8' standalone='yes'?>" + xml)
            .replace('\'', '"')
            .getBytes(UTF_8));
  }

  private static void row(XMLStreamWriter sheet, int number, List<JsonNode> cells)
      throws XMLStreamException {
    if (number > MOST_ROWS) {
      throw new Hold("the table has more than 1,048,575 rows, the limit of a sheet");
    }
    sheet.writeStartElement("row");
    sheet.writeAttribute("r", String.valueOf(number));
    for (JsonNode cell : cells) {
      String text = Json.shown(cell);
      if (text.length() > LONGEST_CELL) {
        throw new Hold(
            "a cell in row " + number + " has more than 32,767 characters, the limit of a sheet");
      }
      sheet.writeStartElement("c");
      if (!text.isEmpty()) {
        value(sheet, cell, text);
      }
      sheet.writeEndElement();
    }
    sheet.writeEndElement();
  }

  /** A number with more digits than a spreadsheet keeps becomes a text. */
  private static void value(XMLStreamWriter sheet, JsonNode cell, String text)
      throws XMLStreamException {
    if (cell.isBoolean()
        || (cell.isNumber()
            && text.replaceFirst("^[-0.]*", "")
                .replace(".", "")
                .matches("\\d{0," + MOST_DIGITS + "}"))) {
      sheet.writeAttribute("t", cell.isBoolean() ? "b" : "n");
      sheet.writeStartElement("v");
      sheet.writeCharacters(cell.isBoolean() ? String.valueOf(cell.asInt()) : text);
    } else {
      sheet.writeAttribute("t", "inlineStr");
      sheet.writeStartElement("is");
      sheet.writeStartElement("t");
      if (!text.equals(text.strip())) {
        sheet.writeAttribute("xml", "", "space", "preserve");
      }
      sheet.writeCharacters(
          TO_ESCAPE
              .matcher(text)
              .replaceAll(found -> "_x%04X_".formatted((int) found.group().charAt(0))));
      sheet.writeEndElement();
    }
    sheet.writeEndElement();
  }
}
