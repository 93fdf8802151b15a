package waybill.durable;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.function.Function;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.journal.StepEntries;
import waybill.durable.queue.Payload;
import waybill.durable.queue.StoreEntry;

/** {@code store:}, in which routes keep JSON under a key. */
@UriEndpoint(scheme = "store", title = "Store", syntax = "store:ACTION", producerOnly = true)
public final class StoreEndpoint extends ActionEndpoint {
  @UriPath(
      enums = "get,put,delete",
      description =
          "The action: get gives the entry or null, put stores the body, and delete removes the entry.")
  private String action = "";

  @UriParam(description = "The entry's key, which all flows share. It may hold Simple expressions.")
  @Metadata(required = true)
  private String key = "";

  @UriParam(description = "The variable that gets the entry, so that the body stays as it is.")
  @Metadata(applicableFor = "get")
  private @Nullable String into;

  @Override
  public boolean hasEffect() {
    return !action.equals("get");
  }

  @Override
  protected void validate() {
    requireVariableName(into);
    requireSimple("key", key);
  }

  @Override
  protected Processor action() {
    Function<Exchange, String> name = key(key, "the key in the store", StoreEntry.LONGEST_KEY);
    return exchange -> {
      StepEntries entries = Attempt.of(exchange).entries();
      if (action.equals("get")) {
        entries
            .get(exchange, name.apply(exchange))
            .ifPresent(
                json ->
                    deliver(exchange, into, json.isEmpty() ? null : Json.value(Json.parse(json))));
      } else {
        entries.change(exchange, name.apply(exchange), action.equals("put") ? json(exchange) : "");
      }
    };
  }

  /** A body of null removes the entry, since get could not tell the two apart. */
  private static String json(Exchange exchange) {
    Payload body = ExchangePayloads.bodyToKeep(exchange);
    if (body.body().length > StoreEntry.LARGEST) {
      throw new Hold("an entry of the store is larger than 1 MB");
    }
    JsonNode json = ExchangePayloads.jsonOf(exchange);
    return json.isNull() ? "" : Json.text(json);
  }
}
