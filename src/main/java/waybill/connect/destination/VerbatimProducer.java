package waybill.connect.destination;

import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.apache.camel.Exchange;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.camel.component.http.HttpProducer;
import org.apache.camel.spi.HeaderFilterStrategy;
import org.apache.hc.client5.http.classic.methods.HttpUriRequest;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;

/**
 * camel-http's producer, for requests and replies that must stay as they are. The stock one
 * resolves placeholders in the URL and escapes it anew, splits headers at commas, leaves out those
 * that are named like a query parameter, and drops a DELETE's body.
 */
final class VerbatimProducer extends HttpProducer {
  private static final String REQUEST = "request";
  private static final String REPLY = "reply";

  VerbatimProducer(HttpEndpoint endpoint) {
    super(endpoint);
  }

  Reply send(Request request) throws IOException {
    Exchange exchange = getEndpoint().createExchange();
    exchange.setProperty(REQUEST, request);
    try {
      process(exchange);
    } catch (Exception e) {
      throw e instanceof IOException io ? io : new IOException(e);
    }
    return exchange.getProperty(REPLY, Reply.class);
  }

  @Override
  protected HttpUriRequest createMethod(Exchange exchange) {
    Request request = exchange.getProperty(REQUEST, Request.class);
    HttpUriRequestBase method = new HttpUriRequestBase(request.method(), request.url());
    request.headers().forEach(method::addHeader);
    if (request.body().length > 0) {
      method.setEntity(new ByteArrayEntity(request.body(), null));
    }
    return method;
  }

  @Override
  protected HttpHost createHost(HttpUriRequest request) {
    return new HttpHost(request.getScheme(), request.getAuthority());
  }

  /** The values of a header that comes several times are joined by commas, as RFC 9110 has it. */
  @Override
  protected void populateResponse(
      Exchange exchange,
      HttpUriRequest request,
      ClassicHttpResponse response,
      HeaderFilterStrategy filter,
      int status)
      throws IOException {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Header header : response.getHeaders()) {
      headers.merge(header.getName(), header.getValue(), (first, next) -> first + ", " + next);
    }
    exchange.setProperty(
        REPLY, new Reply(status, headers, response.getEntity().getContent().readAllBytes()));
  }
}
