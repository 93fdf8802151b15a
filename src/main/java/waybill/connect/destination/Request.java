package waybill.connect.destination;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.base.settings.Secrets;

/**
 * An HTTP request, as it goes out.
 *
 * @param source the JSON of which a multipart or XML body was made
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Request(
    String method, URI url, Map<String, String> headers, byte[] body, @Nullable JsonNode source) {
  public Request(String method, URI url, Map<String, String> headers, byte[] body) {
    this(method, url, headers, body, null);
  }

  static Request get(URI url, Map<String, String> headers) {
    return new Request("GET", url, headers, new byte[0]);
  }

  /** A digest of the method, the URL, the headers and the body. */
  String digest() {
    return Digest.of(method, url.toString(), headers.toString(), Digest.of(body));
  }

  /** Like {@link #digest}, but without the headers that hold a secret. Null if there is none. */
  @Nullable String digestApartFromSession() {
    Map<String, String> others = new TreeMap<>(headers);
    return others.keySet().removeIf(Secrets::isSecretName)
        ? new Request(method, url, others, body).digest()
        : null;
  }

  /** Whether HTTP lets a repeat of this request have a further effect. */
  boolean mayDouble() {
    return method.equals("POST") || method.equals("PATCH");
  }

  Request with(Map<String, String> more) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(headers);
    all.putAll(more);
    return new Request(method, url, all, body, source);
  }
}
