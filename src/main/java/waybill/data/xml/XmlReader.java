package waybill.data.xml;

import com.fasterxml.aalto.stax.InputFactoryImpl;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.util.Set;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.codehaus.stax2.XMLInputFactory2;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.durable.Hold;

/**
 * XML as JSON: elements by their local names, attributes as {@code @name}, text beside them as
 * {@code #text}, and every value as text.
 */
public final class XmlReader {
  static final int DEEPEST = 100;
  private static final int MOST_NODES = 200_000;

  private final Set<String> lists;
  private int nodes;

  private XmlReader(Set<String> lists) {
    this.lists = lists;
  }

  /**
   * Holds the step if the bytes are not XML that can be read in one way only.
   *
   * @param type a charset that it names counts before the one that the XML declares
   * @param lists the elements that are lists, even where they stand once
   */
  public static ObjectNode read(byte[] xml, @Nullable String type, Set<String> lists) {
    if (xml.length > Json.LARGEST) {
      throw new Hold("the XML is larger than 8 MB, the limit");
    }
    try {
      XMLStreamReader in =
          BodyText.charsetName(type).isPresent()
              ? factory()
                  .createXMLStreamReader(
                      new StringReader(BodyText.decode(xml, type).stripLeading()))
              : factory()
                  .createXMLStreamReader(new ByteArrayInputStream(xml, indent(xml), xml.length));
      ObjectNode document = Json.object();
      new XmlReader(lists).fill(document, in, "the document", 0);
      return document;
    } catch (XMLStreamException | IllegalArgumentException e) {
      throw new Hold("the body is not XML: " + Causes.line(String.valueOf(e.getMessage())));
    }
  }

  /** Servers often send an empty line before the declaration, which XML does not allow. */
  private static int indent(byte[] xml) {
    int at = 0;
    while (at < xml.length && " \t\r\n".indexOf(xml[at]) >= 0) {
      at++;
    }
    return at;
  }

  /** Parsers that read no DTD. */
  public static XMLInputFactory factory() {
    XMLInputFactory factory = new InputFactoryImpl();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory2.P_LAZY_PARSING, false);
    return factory;
  }

  /** Adds the elements up to the end of the present one, and gives the text between them. */
  private String fill(ObjectNode parent, XMLStreamReader in, String name, int depth)
      throws XMLStreamException {
    StringBuilder text = new StringBuilder();
    while (in.hasNext() && in.next() != XMLStreamConstants.END_ELEMENT) {
      switch (in.getEventType()) {
        case XMLStreamConstants.START_ELEMENT ->
            add(parent, name, in.getLocalName(), element(in, depth + 1));
        case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA, XMLStreamConstants.SPACE ->
            text.append(in.getText());
        case XMLStreamConstants.DTD, XMLStreamConstants.ENTITY_REFERENCE ->
            throw new Hold(
                "the XML has a DTD or an entity of its own, which Waybill does not read");
        default -> {}
      }
    }
    return text.toString();
  }

  private JsonNode element(XMLStreamReader in, int depth) throws XMLStreamException {
    nodes += 1 + in.getAttributeCount();
    if (depth > DEEPEST || nodes > MOST_NODES) {
      throw new Hold(
          "the XML has more than 100 levels, or more than 200,000 elements and attributes, the limits");
    }
    String name = in.getLocalName();
    ObjectNode element = Json.object();
    for (int i = 0; i < in.getAttributeCount(); i++) {
      if (element.replace(
              "@" + in.getAttributeLocalName(i), TextNode.valueOf(in.getAttributeValue(i)))
          != null) {
        throw new Hold(
            "the element " + name + " has two attributes called " + in.getAttributeLocalName(i));
      }
    }
    String text = fill(element, in, name, depth);
    // An empty element may be laid out on two lines.
    return element.isEmpty()
        ? TextNode.valueOf(text.isBlank() && text.contains("\n") ? "" : text)
        : text.isBlank() ? element : element.put("#text", text);
  }

  private void add(ObjectNode parent, String parentName, String name, JsonNode value) {
    if (lists.contains(name)) {
      parent.withArrayProperty(name).add(value);
    } else if (parent.replace(name, value) != null) {
      throw new Hold(
          "the element "
              + name
              + " repeats in "
              + parentName
              + ". Name it in the option lists of read:xml.");
    }
  }
}
