package waybill.data.table;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;
import org.apache.commons.io.input.BoundedInputStream;
import waybill.data.xml.XmlReader;
import waybill.durable.Hold;

/**
 * The XML files inside a workbook. Elements and attributes count by their local names, so Strict
 * Open XML reads like the usual kind.
 */
final class WorkbookParts implements AutoCloseable {
  private static final long LARGEST = 40 << 20;
  private static final int MOST_PARTS = 2000;
  private static final int DEEPEST = 100;

  private final ZipFile zip;
  private final Map<String, ZipArchiveEntry> parts = new HashMap<>();

  /**
   * Each sheet is read twice. The sizes that a file states may be false, so the bytes are counted
   * too.
   */
  private long bytesLeft = 2 * LARGEST;

  WorkbookParts(byte[] file) throws IOException {
    zip = ZipFile.builder().setSeekableByteChannel(new SeekableInMemoryByteChannel(file)).get();
    List<ZipArchiveEntry> all = Collections.list(zip.getEntries());
    if (all.size() > MOST_PARTS
        || all.stream().mapToLong(ZipArchiveEntry::getSize).sum() > LARGEST) {
      throw tooLarge();
    }
    all.forEach(part -> parts.put(normal(part.getName()), part));
  }

  private static Hold tooLarge() {
    return new Hold(
        "the workbook is larger than 40 MB when unpacked. Send only the table, or send it in parts.");
  }

  private static String normal(String name) {
    return name.replace('\\', '/').replaceFirst("^/", "").toLowerCase(Locale.ROOT);
  }

  boolean has(String name) {
    return parts.containsKey(normal(name));
  }

  /** Opens a part, which must exist. */
  Cursor open(String name) throws IOException, XMLStreamException {
    if (!has(name)) {
      throw new IOException("its part " + name + " is missing");
    }
    InputStream in =
        BoundedInputStream.builder()
            .setInputStream(zip.getInputStream(parts.get(normal(name))))
            .setAfterRead(
                count -> {
                  bytesLeft -= count;
                  if (bytesLeft < 0) {
                    throw tooLarge();
                  }
                })
            .get();
    return new Cursor(XmlReader.factory().createXMLStreamReader(in));
  }

  /** The attributes of each element with that name, in a part that may be missing. */
  List<Map<String, String>> elements(String part, String name)
      throws IOException, XMLStreamException {
    List<Map<String, String>> found = new ArrayList<>();
    for (Cursor xml = has(part) ? open(part) : null; xml != null && xml.nextInside(0); ) {
      if (xml.is(name)) {
        found.add(xml.attributes());
      }
      if (found.size() > 100 * MOST_PARTS) {
        throw new Hold(
            "the workbook has too many sheets, styles or merged cells. Copy the table's values into a new one.");
      }
    }
    return found;
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }

  /** A place in a part. */
  static final class Cursor {
    private final XMLStreamReader xml;
    private int depth;

    private Cursor(XMLStreamReader xml) {
      this.xml = xml;
    }

    /** Moves to the next element, unless the one at that depth ends first. */
    boolean nextInside(int outer) throws XMLStreamException {
      while (depth >= outer && xml.hasNext()) {
        xml.next();
        depth += xml.isStartElement() ? 1 : xml.isEndElement() ? -1 : 0;
        if (depth > DEEPEST) {
          throw new XMLStreamException("it is nested too deep");
        } else if (xml.isStartElement()) {
          return true;
        }
      }
      return false;
    }

    int depth() {
      return depth;
    }

    boolean is(String name) {
      return xml.getLocalName().equals(name);
    }

    /** The attribute's value, or empty. */
    String attribute(String name) {
      return requireNonNullElse(xml.getAttributeValue(null, name), "").strip();
    }

    Map<String, String> attributes() {
      Map<String, String> all = new HashMap<>();
      for (int i = 0; i < xml.getAttributeCount(); i++) {
        all.put(xml.getAttributeLocalName(i), xml.getAttributeValue(i));
      }
      return all;
    }

    /** Reads the element's text, and so leaves it. */
    String text() throws XMLStreamException {
      depth--;
      return xml.getElementText();
    }

    /** Reads a text that may be made of runs. The guide to its pronunciation is left out. */
    String richText() throws XMLStreamException {
      StringBuilder text = new StringBuilder();
      boolean guide = false;
      for (int own = depth; nextInside(own); ) {
        guide = depth == own + 1 ? is("rPh") : guide;
        if (is("t") && !guide) {
          text.append(text());
        }
      }
      return text.toString();
    }
  }
}
