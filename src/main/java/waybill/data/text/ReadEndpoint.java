package waybill.data.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.base.NamedFile;
import waybill.data.table.FieldLabels;
import waybill.data.table.Table;
import waybill.data.table.TableReader;
import waybill.data.xml.XmlReader;
import waybill.durable.ActionEndpoint;
import waybill.durable.Hold;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.queue.Payload;

/** {@code read:FORMAT} parses what a mail or a caller has sent, into the body or a variable. */
@RegisterForReflection
@UriEndpoint(scheme = "read", title = "Read", syntax = "read:FORMAT", producerOnly = true)
public final class ReadEndpoint extends ActionEndpoint {
  private static final int MOST_ROWS = 20_000;
  private static final int MOST_NAMED = 5;

  @UriPath(
      enums = "json,form,table,text,xml,attachments",
      description = "The format to read from the mail or the request.")
  private String format = "";

  @UriParam(
      description =
          "The fields to read, separated by commas. For a form or a table, NAME=LABEL|LABEL"
              + " lists other labels that a field may have.")
  @Metadata(
      required = true,
      applicableFor = {"json", "form", "table"})
  private List<String> fields = List.of();

  @UriParam(
      description =
          "Reads a list of objects instead of one object. The JSON is either the list"
              + " itself, or an object that has the list under this key.")
  @Metadata(applicableFor = "json")
  private @Nullable String each;

  @UriParam(
      description =
          "If true, a bad row does not hold the step. Each row then comes with its number,"
              + " and with either its values or its problem.")
  @Metadata(applicableFor = "table")
  private boolean byRow;

  @UriParam(
      description =
          "The elements that are always lists, separated by commas. Any other that repeats holds the step.")
  @Metadata(applicableFor = "xml")
  private List<String> lists = List.of();

  @UriParam(
      description =
          "The variable that gets the result, so that the body stays as it is. Without this"
              + " option, the result replaces the body.")
  private @Nullable String into;

  @Override
  public boolean needsStep() {
    return false;
  }

  @Override
  protected void validate() {
    requireVariableName(into);
    require(
        !format.equals("json") || fields.stream().noneMatch(field -> field.contains("=")),
        "the fields of read:json have no labels");
    var unused = reader();
  }

  /** Reads one format from a body, which may be a raw mail. */
  private interface Reader {
    Object read(byte[] body, String contentType);
  }

  @Override
  protected Processor action() {
    Reader reader = reader();
    return exchange -> {
      Payload body = bodyOf(exchange);
      boolean isDownload =
          format.equals("attachments")
              && !MimeParser.TYPE.equals(body.contentType())
              && exchange.getMessage().getHeader(Exchange.HTTP_RESPONSE_CODE) != null;
      deliver(
          exchange,
          into,
          isDownload
              ? List.of(Attachments.ofReply(exchange))
              : reader.read(body.body(), requireNonNullElse(body.contentType(), "")));
    };
  }

  /**
   * A body that is a file stands for its content. XML in a text is no longer in the charset that it
   * declares.
   */
  private Payload bodyOf(Exchange exchange) {
    try {
      Object body = exchange.getMessage().getBody();
      Optional<NamedFile> file =
          format.matches("xml|table") && (body instanceof JsonNode || body instanceof Map)
              ? NamedFile.ifTyped(Json.of(body))
              : Optional.empty();
      if (file.isPresent()) {
        return new Payload(Payload.Form.BYTES, file.get().type(), file.get().content(), "{}");
      }
      if (format.equals("xml") && body instanceof String text) {
        return new Payload(
            Payload.Form.BYTES, "text/xml; charset=UTF-8", text.getBytes(UTF_8), "{}");
      }
      return ExchangePayloads.bodyInUtf8(exchange);
    } catch (IllegalArgumentException e) {
      throw new Hold(String.valueOf(e.getMessage()));
    }
  }

  private Reader reader() {
    return switch (format) {
      case "json" -> json(new ExpectedFields(fields), each);
      case "form" -> form(new FieldLabels(fields));
      case "table" -> table(new FieldLabels(fields), byRow);
      case "text" -> ReadEndpoint::text;
      case "xml" ->
          (body, type) ->
              XmlReader.read(
                  type.equals(MimeParser.TYPE)
                      ? MailParts.reading(() -> Attachments.xmlIn(body))
                      : body,
                  type,
                  lists.stream()
                      .map(name -> name.replaceFirst(".*:", ""))
                      .collect(Collectors.toSet()));
      default -> (body, type) -> MailParts.reading(() -> Attachments.in(body));
    };
  }

  private static Reader json(ExpectedFields fields, @Nullable String list) {
    return (body, type) -> {
      if (type.equals(MimeParser.TYPE) && list == null) {
        return JsonInMail.find(body, fields);
      }
      JsonNode json = LenientJson.parse(body, fields);
      return list == null
          ? one(json, fields)
          : each(json.isArray() ? json : json.path(list), list, fields);
    };
  }

  private static Reader form(FieldLabels labels) {
    return (body, type) -> {
      if (type.equals(MimeParser.TYPE)) {
        return FormReader.inMail(body, labels);
      }
      return type.contains("json")
          ? FormReader.inJson(LenientJson.parse(body), labels)
          : FormReader.inText(PartText.decode(body, "UTF-8"), labels);
    };
  }

  private static Reader table(FieldLabels labels, boolean byRow) {
    return (body, type) -> {
      Table table =
          TableReader.read(
              type.equals(MimeParser.TYPE) ? TableFiles.inMail(body) : List.of(TableFiles.of(body)),
              labels,
              MOST_ROWS);
      if (table.entries().isEmpty()) {
        throw new Hold("the table has no rows below its headings");
      }
      List<String> problems =
          table.entries().stream()
              .filter(entry -> entry.problem() != null)
              .map(entry -> "row " + entry.row().number() + ": " + entry.problem())
              .limit(MOST_NAMED)
              .toList();
      if (!byRow && !problems.isEmpty()) {
        throw new Hold(String.join("; ", problems));
      }
      return Json.array()
          .addAll(
              table.entries().stream()
                  .map(entry -> byRow ? numbered(table, entry) : table.values(entry.row()))
                  .toList());
    };
  }

  private static ObjectNode numbered(Table table, Table.Entry entry) {
    ObjectNode row = Json.object().put("row", entry.row().number());
    return entry.problem() == null
        ? row.set("values", table.values(entry.row()))
        : row.put("problem", entry.problem())
            .<ObjectNode>set("draft", table.values(entry.row()))
            .set("cells", Json.of(entry.row().texts()));
  }

  private static String text(byte[] body, String type) {
    String text;
    if (type.equals(MimeParser.TYPE)) {
      MailParts parts = MailParts.of(body);
      text = parts.ownText();
      if (text.isEmpty() && parts.sealed().isPresent()) {
        throw new Hold(parts.sealed().get());
      }
    } else {
      text = PartText.decode(body, "UTF-8");
    }
    if (text.indexOf('\uFFFD') >= 0) {
      throw new Hold(
          "characters in the text were lost. It may not be in the character set that it names. Send it as UTF-8.");
    }
    return text;
  }

  private static JsonNode one(JsonNode json, ExpectedFields fields) {
    if (json instanceof ObjectNode object) {
      return fields.require(object);
    }
    throw new Hold(
        "the JSON must be one object, with the fields " + String.join(", ", fields.names()));
  }

  private static JsonNode each(JsonNode items, String list, ExpectedFields fields) {
    if (!items.isArray() || items.isEmpty()) {
      throw new Hold(
          "the JSON must be a list with at least one entry, alone or under the key " + list);
    }
    for (int i = 0; i < items.size(); i++) {
      try {
        one(items.get(i), fields);
      } catch (Hold e) {
        throw new Hold("in entry " + (i + 1) + ", " + e.getMessage());
      }
    }
    return items;
  }
}
