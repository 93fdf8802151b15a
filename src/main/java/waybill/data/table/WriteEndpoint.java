package waybill.data.table;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import com.fasterxml.jackson.databind.JsonNode;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.io.Closeable;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.base.NamedFile;
import waybill.durable.ActionEndpoint;
import waybill.durable.Hold;
import waybill.durable.TryAgain;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.AttemptLimits;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.journal.RoutePosition;

/**
 * {@code write:FORMAT} makes a file of a list of objects, or of the rows of the query right before
 * it.
 */
@RegisterForReflection
@UriEndpoint(scheme = "write", title = "Write", syntax = "write:FORMAT", producerOnly = true)
public final class WriteEndpoint extends ActionEndpoint {
  private static final int LARGEST = 50 << 20;

  @UriPath(enums = "csv,xlsx", description = "The format of the file.")
  private String format = "";

  @UriParam(
      description =
          "The variable that gets the file, so that the body stays as it is. Without this option, the body becomes the file's bytes.")
  private @Nullable String into;

  @UriParam(
      description =
          "The name of the file in that variable, by default table.csv or table.xlsx. It may hold Simple expressions.")
  private @Nullable String name;

  @Override
  public boolean hasEffect() {
    return false;
  }

  @Override
  protected void validate() {
    requireVariableName(into);
    require(name == null || into != null, "name does nothing without into");
  }

  @Override
  protected Processor action() {
    Function<Exchange, String> fileName = simple(requireNonNullElse(name, "table." + format));
    String type =
        format.equals("csv")
            ? "text/csv"
            : "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
    return exchange -> {
      byte[] content =
          exchange.getMessage().getBody() instanceof Iterator<?> query
              ? ofQuery(exchange, query)
              : ofList(ExchangePayloads.jsonOf(exchange));
      if (into == null) {
        exchange.getMessage().setBody(content);
        exchange
            .getMessage()
            .setHeader(
                Exchange.CONTENT_TYPE, format.equals("csv") ? type + "; charset=utf-8" : type);
      } else {
        exchange.setVariable(into, new NamedFile(fileName.apply(exchange), type, content).toJson());
      }
    };
  }

  private byte[] ofList(JsonNode list) throws IOException {
    if (!list.isArray() || !list.valueStream().allMatch(JsonNode::isObject)) {
      throw new Hold("write:" + format + " needs a list of objects as the body");
    }
    Set<String> headings = new LinkedHashSet<>();
    list.forEach(row -> row.fieldNames().forEachRemaining(headings::add));
    return write(List.copyOf(headings), list.iterator(), () -> {});
  }

  /** The rows come from the database as they are written, and so only once. */
  private byte[] ofQuery(Exchange exchange, Iterator<?> query) throws IOException {
    Attempt attempt = Attempt.of(exchange);
    try (Closeable unused = query instanceof Closeable open ? open : () -> {}) {
      if (!attempt.isFirst("rows " + System.identityHashCode(query))) {
        throw new TryAgain("the rows of the query were cut off", null, null);
      }
      exchange.getMessage().setBody(null);
      Stream<JsonNode> rest =
          StreamSupport.stream(
                  Spliterators.spliteratorUnknownSize(query, Spliterator.ORDERED), false)
              .map(Json::of);
      List<JsonNode> first = query.hasNext() ? List.of(Json.of(query.next())) : List.of();
      List<String> headings =
          first.stream().flatMap(JsonNode::propertyStream).map(Map.Entry::getKey).toList();
      byte[] file =
          write(
              headings,
              Stream.concat(first.stream(), rest).iterator(),
              attempt.limits()::awaitLargeFileTurn);
      // As after any query, the journal must know that the step may have read something else
      // before.
      RoutePosition.of(exchange).branch().look(Digest.of(file));
      return file;
    }
  }

  private byte[] write(List<String> headings, Iterator<JsonNode> rows, Runnable whenLarge)
      throws IOException {
    try (ByteArrayBuilder bytes = new ByteArrayBuilder()) {
      OutputStream bounded =
          new FilterOutputStream(bytes) {
            @Override
            public void write(byte[] more, int from, int length) {
              if (bytes.size() + length > LARGEST) {
                throw new Hold(
                    "the file is larger than 50 MB, the limit. Write the table in parts.");
              } else if (bytes.size() > AttemptLimits.LARGE_FILE) {
                whenLarge.run();
              }
              bytes.write(more, from, length);
            }
          };
      if (format.equals("csv")) {
        CsvWriter.write(headings, rows, bounded, true);
      } else {
        WorkbookWriter.write(headings, rows, bounded);
      }
      return bytes.toByteArray();
    }
  }
}
