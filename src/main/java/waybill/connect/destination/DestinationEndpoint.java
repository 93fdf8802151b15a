package waybill.connect.destination;

import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.durable.ActionEndpoint;
import waybill.durable.Sets;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.journal.RequestPreview;

/** One {@code destination:} URI. */
@RegisterForReflection
@UriEndpoint(
    scheme = "destination",
    title = "Destination",
    syntax = "destination:NAME",
    producerOnly = true)
@Sets(name = "replyHeaders", kind = Sets.Kind.PROPERTY, description = "The reply's headers.")
@Sets(
    name = "nextLink",
    kind = Sets.Kind.PROPERTY,
    description = "The link to the next page, from the reply's Link header.")
@Sets(
    name = StepOptions.LINK_TRAIL,
    kind = Sets.Kind.RESERVED_VARIABLE,
    description = "What Waybill needs to notice that the links to follow go in a circle.")
final class DestinationEndpoint extends ActionEndpoint implements RequestPreview.Call {
  private final DestinationComponent destinations;

  @UriPath(
      description =
          "The name of the destination. The settings waybill.NAME.* describe its service.")
  private String name = "";

  @UriParam(
      defaultValue = "POST",
      enums = "GET,POST,PUT,PATCH,DELETE",
      description = "The HTTP method of the call.")
  private String method = "POST";

  @UriParam(
      description =
          "The path to add to the destination's URL. Each {name} in it is replaced by the"
              + " URL-encoded value of that variable.")
  private String path = "";

  @UriParam(
      description =
          "The query parameters, as name=value pairs separated by commas. A comma that no name="
              + " follows belongs to the value. Each {name} is replaced by the URL-encoded value of that variable.")
  private String query = "";

  @UriParam(
      description =
          "A variable, written as {name}, that holds a link from the service, such as a"
              + " next page. That link is called instead of the destination's URL.")
  private String follow = "";

  @UriParam(
      defaultValue = "url",
      description = "The name of the destination's setting that holds the URL to call.")
  private String url = "url";

  @UriParam(
      defaultValue = "2xx",
      description = "The HTTP statuses that count as a success and let the route go on.")
  private List<String> success = List.of();

  @UriParam(
      description =
          "A jq condition on a reply with a 2xx status. If it is false, the service has refused the"
              + " call, which is tried again.")
  private @Nullable String successWhen;

  @UriParam(description = "The HTTP statuses that hold the step until a person acts.")
  private List<String> hold = List.of();

  @UriParam(description = "The HTTP statuses that fail the run for good.")
  private List<String> fail = List.of();

  @UriParam(description = "The reply header in which the service explains a failure.")
  private @Nullable String errorHeader;

  @UriParam(
      defaultValue = "true",
      description =
          "Set this to false if the step first looks up whether the call is needed. The"
              + " call is then never repeated alone, and every retry starts from that lookup.")
  private boolean redeliver = true;

  @UriParam(
      description =
          "Set this to true if sending the call twice does no harm. A call whose outcome is"
              + " unknown, or whose stored reply is of no more use, is then sent again without asking a person.")
  private boolean repeatable;

  DestinationEndpoint(DestinationComponent destinations) {
    this.destinations = destinations;
  }

  @Override
  protected void validate() {
    List<String> statuses =
        Stream.of(success, hold, fail).flatMap(list -> list.stream().distinct()).toList();
    require(
        Set.copyOf(statuses).size() == statuses.size(),
        "a status stands under two of success, hold and fail");
    require(
        !statuses.contains("5xx"),
        "5xx covers no status: they say nothing of the request. Name each, as in 500");
    var unused = options(null);
  }

  private CallOptions options(@Nullable SuccessCondition condition) {
    return new CallOptions(
        method,
        new UrlTemplate(path, UrlTemplate.queryOf(query), follow),
        new CallOptions.Statuses(success),
        new CallOptions.Statuses(hold),
        new CallOptions.Statuses(fail),
        condition,
        errorHeader,
        redeliver,
        repeatable);
  }

  @Override
  public String requestLine(Exchange exchange) {
    return (method + " " + options(null).url().addition(exchange)).strip();
  }

  @Override
  protected Processor action() throws Exception {
    return destinations.call(
        name,
        url,
        options(successWhen == null ? null : new SuccessCondition(getCamelContext(), successWhen)));
  }
}
