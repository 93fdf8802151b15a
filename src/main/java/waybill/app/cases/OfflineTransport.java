package waybill.app.cases;

import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import waybill.base.BodyText;
import waybill.connect.destination.CallTransport;
import waybill.connect.destination.Credentials;
import waybill.connect.destination.Reply;

/** A transport that answers in a service's place. It asks for no token, and is never down. */
public interface OfflineTransport extends CallTransport {
  static Reply reply(int status, Map<String, String> given, String body) {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(given);
    return new Reply(status, headers, BodyText.encode(body, headers.get("Content-Type")));
  }

  @Override
  default Map<String, String> signIn(Delivery call) throws IOException {
    return call.credentials() instanceof Credentials.Fixed known
        ? known.values()
        : Map.of("Authorization", "");
  }

  @Override
  default int head(URI url, Map<String, String> headers) {
    return 200;
  }
}
