package waybill.data.table;

import com.fasterxml.aalto.stax.InputFactoryImpl;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import waybill.durable.Hold;

/**
 * Checks a workbook before the library reads it. The library trusts the sizes, columns and
 * references that a file states, so a small file could otherwise take all memory or hours of work.
 */
final class WorkbookLimits {
  private static final long LARGEST = 40 << 20;
  private static final long LARGEST_GRID = 50_000_000;
  private static final int MOST_PARTS = 2000;
  private static final int MOST_ARRAY_FORMULAS = 200;
  private static final int DEEPEST = 100;

  private long unpacked;
  private long strings;
  private long lastString = -1;
  private long rows;
  private long columns;
  private int column;
  private int arrayFormulas;
  private boolean inSharedString;
  private boolean styles;

  private WorkbookLimits() {}

  /** Scans the whole file, and throws {@link Hold} if it exceeds a limit. */
  static WorkbookLimits check(byte[] file) throws IOException {
    WorkbookLimits limits = new WorkbookLimits();
    try (ZipFile zip =
        ZipFile.builder().setSeekableByteChannel(new SeekableInMemoryByteChannel(file)).get()) {
      List<ZipArchiveEntry> parts = Collections.list(zip.getEntries());
      if (parts.size() > MOST_PARTS
          || parts.stream().mapToLong(ZipArchiveEntry::getSize).sum() > LARGEST) {
        throw tooLarge();
      }
      for (ZipArchiveEntry part : parts) {
        try (BoundedInputStream in =
            BoundedInputStream.builder()
                .setInputStream(zip.getInputStream(part))
                .setMaxCount(LARGEST + 1 - limits.unpacked)
                .get()) {
          limits.scan(in);
          IOUtils.consume(in);
          limits.unpacked += in.getCount();
        }
        if (limits.unpacked > LARGEST) {
          throw tooLarge();
        }
      }
    }
    if (limits.lastString >= limits.strings) {
      throw new IOException("a cell refers to a text that is missing");
    }
    return limits;
  }

  private static Hold tooLarge() {
    return new Hold(
        "the workbook is larger than 40 MB when unpacked. Send only the table, or send it in parts.");
  }

  boolean hasStyles() {
    return styles;
  }

  /** Counts what one part holds. A part need not be XML: it may be a picture. */
  private void scan(InputStream part) {
    XMLInputFactory factory = new InputFactoryImpl();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    try {
      XMLStreamReader xml = factory.createXMLStreamReader(part);
      for (int depth = 0; xml.hasNext(); ) {
        int event = xml.next();
        if (event == XMLStreamConstants.START_ELEMENT) {
          note(xml);
        }
        depth += xml.isStartElement() ? 1 : event == XMLStreamConstants.END_ELEMENT ? -1 : 0;
        if (depth > DEEPEST
            || rows * columns > LARGEST_GRID
            || columns > Short.MAX_VALUE
            || arrayFormulas > MOST_ARRAY_FORMULAS) {
          throw new Hold(
              "the workbook has too many cells or array formulas. Copy the table's values into a new one.");
        }
      }
    } catch (XMLStreamException expected) {
      // The library would stop reading this part at the same place.
    }
  }

  private void note(XMLStreamReader xml) throws XMLStreamException {
    switch (xml.getLocalName()) {
      case "si" -> strings++;
      case "cellXfs" -> styles = true;
      case "f" -> arrayFormulas += "array".equals(xml.getAttributeValue(null, "t")) ? 1 : 0;
      case "row" -> {
        rows++;
        column = 0;
      }
      case "c" -> {
        String place = xml.getAttributeValue(null, "r");
        column = place == null ? column + 1 : columnOf(place);
        columns = Math.max(columns, column);
        inSharedString = "s".equals(xml.getAttributeValue(null, "t"));
      }
      case "v" -> {
        String index = inSharedString ? xml.getElementText().strip() : "";
        lastString = index.isEmpty() ? lastString : Math.max(lastString, Long.parseLong(index));
      }
      default -> {}
    }
  }

  private static int columnOf(String place) {
    return place
        .toUpperCase(Locale.ROOT)
        .chars()
        .filter(Character::isLetter)
        .limit(5)
        .reduce(0, (sum, letter) -> sum * 26 + letter - 'A' + 1);
  }
}
