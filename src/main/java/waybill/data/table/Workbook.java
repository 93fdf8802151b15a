package waybill.data.table;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import javax.xml.stream.XMLStreamException;
import waybill.base.Causes;
import waybill.durable.Hold;

/** An XLSX file: its sheets, and the texts and formats that their cells refer to. */
final class Workbook {
  private static final byte[] ZIP = {'P', 'K', 3, 4};
  private static final byte[] OLD = {(byte) 0xD0, (byte) 0xCF, 0x11, (byte) 0xE0};
  private static final int MOST_TEXTS = 2_000_000;

  private final WorkbookParts parts;
  private final String main;
  private final List<Map<String, String>> links;
  private final List<String> texts = new ArrayList<>();
  private final List<String> codeOfStyle = new ArrayList<>();
  private final Map<String, CellFormat> formats = new HashMap<>();
  private final boolean from1904;
  private final boolean uncalculated;

  private Workbook(WorkbookParts parts) throws IOException, XMLStreamException {
    this.parts = parts;
    main =
        target("", parts.elements("_rels/.rels", "Relationship"), "officeDocument")
            .orElse("xl/workbook.xml");
    if (!main.endsWith(".xml") || !parts.has(main)) {
      throw new Hold(
          "the file is no .xlsx workbook. It may be another format, such as .ods or .xlsb. Save it as .xlsx.");
    }
    links = parts.elements(main.replaceFirst("[^/]*$", "_rels/$0.rels"), "Relationship");
    from1904 = isSet("workbookPr", "date1904");
    uncalculated = isSet("calcPr", "fullCalcOnLoad");
    readTexts(partOfKind("sharedStrings"));
    readStyles(partOfKind("styles"));
  }

  static boolean isZip(byte[] file) {
    return file.length > 8 && Arrays.equals(file, 0, 4, ZIP, 0, 4);
  }

  static boolean isOldOrLocked(byte[] file) {
    return file.length > 8 && Arrays.equals(file, 0, 4, OLD, 0, 4);
  }

  /** Passes the name and the rows of each sheet to the reader. */
  static void eachSheet(
      byte[] file, boolean alsoHidden, BiConsumer<String, Iterator<SheetRow>> reader) {
    try (WorkbookParts parts = new WorkbookParts(file)) {
      Workbook book = new Workbook(parts);
      for (Map<String, String> sheet : parts.elements(book.main, "sheet")) {
        Optional<Map<String, String>> link =
            book.links.stream()
                .filter(each -> Objects.equals(each.get("Id"), sheet.get("id")))
                .findFirst();
        if (alsoHidden || !sheet.getOrDefault("state", "").matches("hidden|veryHidden")) {
          String part =
              resolve(book.main, link.orElseThrow(() -> new IOException("a sheet is missing")));
          reader.accept(
              sheet.getOrDefault("name", ""),
              new SheetRows(
                  book, parts.open(part), new MergedCells(parts.elements(part, "mergeCell"))));
        }
      }
    } catch (Hold e) {
      throw e;
    } catch (IOException | XMLStreamException | RuntimeException e) {
      throw damaged(e);
    }
  }

  static Hold damaged(Exception cause) {
    return new Hold(
        "the file is no .xlsx workbook, or is damaged. Save it again as .xlsx. ("
            + Causes.describe(cause)
            + ")");
  }

  private boolean isSet(String element, String flag) throws IOException, XMLStreamException {
    return parts.elements(main, element).stream()
        .anyMatch(each -> each.getOrDefault(flag, "").matches("1|true"));
  }

  private String partOfKind(String kind) throws IOException, XMLStreamException {
    Optional<String> linked = target(main, links, kind);
    return linked.isPresent()
        ? linked.get()
        : parts.elements("[Content_Types].xml", "Override").stream()
            .filter(part -> part.getOrDefault("ContentType", "").endsWith("." + kind + "+xml"))
            .map(part -> part.getOrDefault("PartName", ""))
            .findFirst()
            .orElse("xl/" + kind + ".xml");
  }

  private static Optional<String> target(
      String from, List<Map<String, String>> links, String kind) {
    return links.stream()
        .filter(link -> link.getOrDefault("Type", "").endsWith("/" + kind))
        .map(link -> resolve(from, link))
        .findFirst();
  }

  private static String resolve(String from, Map<String, String> link) {
    String target = link.getOrDefault("Target", "").replace('\\', '/');
    return (target.startsWith("/") ? target.substring(1) : from.replaceFirst("[^/]*$", "") + target)
        .replaceAll("[^/]+/\\.\\./|(?<![^/])\\./", "");
  }

  private void readTexts(String part) throws IOException, XMLStreamException {
    for (WorkbookParts.Cursor xml = parts.has(part) ? parts.open(part) : null;
        xml != null && xml.nextInside(0); ) {
      if (xml.is("si")) {
        texts.add(xml.richText());
      }
      if (texts.size() > MOST_TEXTS) {
        throw SheetRows.tooManyCells();
      }
    }
  }

  private void readStyles(String part) throws IOException, XMLStreamException {
    Map<String, String> stated = new HashMap<>();
    String section = "";
    for (WorkbookParts.Cursor xml = parts.has(part) ? parts.open(part) : null;
        xml != null && xml.nextInside(0); ) {
      if (xml.depth() == 2) {
        section = xml.is("numFmts") ? "numFmt" : xml.is("cellXfs") ? "xf" : "";
      } else if (xml.is(section) && section.equals("numFmt")) {
        stated.put(
            xml.attribute("numFmtId"), xml.attributes().getOrDefault("formatCode", "General"));
      } else if (xml.is(section)) {
        codeOfStyle.add(
            CellFormat.code(
                index(xml.attribute("numFmtId")), stated.get(xml.attribute("numFmtId"))));
      }
    }
  }

  private static int index(String text) {
    return text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
  }

  String text(String index) throws XMLStreamException {
    int at = Integer.parseInt(index.strip());
    if (at < 0 || at >= texts.size()) {
      throw new XMLStreamException("a cell refers to a text that is missing");
    }
    return texts.get(at);
  }

  /** The format of a style. One that is empty or unknown counts as the first. */
  CellFormat format(String style) {
    int at = index(style);
    return formats.computeIfAbsent(
        at < codeOfStyle.size() ? codeOfStyle.get(at) : "General", CellFormat::new);
  }

  boolean from1904() {
    return from1904;
  }

  /**
   * Whether a program that cannot calculate has written it, and asks the spreadsheet to do that.
   */
  boolean isUncalculated() {
    return uncalculated;
  }
}
