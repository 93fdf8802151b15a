package waybill.data.xml;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.aalto.stax.OutputFactoryImpl;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import javax.xml.stream.XMLStreamWriter;
import waybill.base.BodyText;
import waybill.base.Causes;
import waybill.base.Json;

/**
 * JSON as XML, by the rules of {@link XmlReader}, with prefixes as they are written. Nulls are left
 * out.
 */
public final class XmlWriter {
  private static final Pattern NAME =
      Pattern.compile("(?:([\\p{L}_][\\p{L}\\p{N}._-]*):)?([\\p{L}_][\\p{L}\\p{N}._-]*)");

  private XmlWriter() {}

  /**
   * Gives the XML in the charset that the type names. Throws {@link IllegalArgumentException} if it
   * cannot be written.
   */
  public static byte[] write(JsonNode json, String type) {
    if (!json.isObject()
        || json.size() != 1
        || json.elements().next().isArray()
        || json.elements().next().isNull()) {
      throw new IllegalArgumentException(
          "XML is made of a JSON object with one field, its root element, and the body is not one");
    }
    StringWriter text = new StringWriter();
    try {
      XMLStreamWriter out = new OutputFactoryImpl().createXMLStreamWriter(text);
      element(out, json.fieldNames().next(), json.elements().next(), 1);
      out.close();
      // Only a reader notices a prefix that is not declared.
      XMLStreamReader check =
          XmlReader.factory().createXMLStreamReader(new StringReader(text.toString()));
      while (check.hasNext()) {
        check.next();
      }
    } catch (XMLStreamException e) {
      throw new IllegalArgumentException(
          "the body cannot be written as XML: " + Causes.line(String.valueOf(e.getMessage())));
    }
    return BodyText.encode(
        "<?xml version=\"1.0\" encoding=\""
            + BodyText.charsetName(type).orElse("UTF-8")
            + "\"?>"
            + text,
        type);
  }

  private static void element(XMLStreamWriter out, String name, JsonNode value, int depth)
      throws XMLStreamException {
    if (value.isArray()) {
      for (JsonNode item : value) {
        element(out, name, item.isArray() ? plain(name, item) : item, depth);
      }
    } else if (!value.isNull()) {
      if (depth > XmlReader.DEEPEST) {
        throw new XMLStreamException("it has more than 100 levels");
      }
      Matcher parts = parts(name);
      out.writeStartElement(requireNonNullElse(parts.group(1), ""), parts.group(2), "");
      content(out, value.isObject() ? value : Json.object().set("#text", value), depth);
      out.writeEndElement();
    }
  }

  private static void content(XMLStreamWriter out, JsonNode element, int depth)
      throws XMLStreamException {
    for (Map.Entry<String, JsonNode> field : element.properties()) {
      if (field.getKey().startsWith("@") && !field.getValue().isNull()) {
        Matcher parts = parts(field.getKey().substring(1));
        out.writeAttribute(
            requireNonNullElse(parts.group(1), ""),
            "",
            parts.group(2),
            Json.asText(plain(field.getKey(), field.getValue())));
      }
    }
    for (Map.Entry<String, JsonNode> field : element.properties()) {
      if (field.getKey().equals("#text")) {
        out.writeCharacters(
            field.getValue().isNull() ? "" : Json.asText(plain("#text", field.getValue())));
      } else if (!field.getKey().startsWith("@")) {
        element(out, field.getKey(), field.getValue(), depth + 1);
      }
    }
  }

  private static JsonNode plain(String name, JsonNode value) throws XMLStreamException {
    if (value.isContainerNode()) {
      throw new XMLStreamException(name + " has a list or an object where a single value must be");
    }
    return value;
  }

  private static Matcher parts(String name) throws XMLStreamException {
    Matcher parts = NAME.matcher(name);
    if (!parts.matches()) {
      throw new XMLStreamException("'" + name + "' cannot be the name of an element or attribute");
    }
    return parts;
  }
}
