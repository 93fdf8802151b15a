package waybill.data.jq;

import com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;
import org.apache.camel.component.jackson.JacksonDataFormat;
import waybill.base.Json;

/** The data format {@code json}. It reads a body in its charset, and no number becomes a double. */
final class ExactJson extends JacksonDataFormat {
  /** Camel applies a route's options, such as prettyPrint, only to a mapper that it asks for. */
  @Override
  protected ObjectMapper createNewObjectMapper() {
    return Json.newMapper();
  }

  @Override
  public Object unmarshal(Exchange exchange, Object body) throws Exception {
    boolean isBytes = body instanceof byte[] || body instanceof StreamCache;
    return super.unmarshal(exchange, isBytes ? ValueConversions.text(exchange, body) : body);
  }
}
