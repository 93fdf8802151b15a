package waybill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import waybill.base.Json;

/** A caller of Waybill's HTTP API. */
public record Http(String base, Map<String, String> headers) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** A reply. */
  public record Got(int status, java.net.http.HttpHeaders headers, String body) {
    public JsonNode json() {
      return Json.parse(body);
    }

    /** The value of a Cookie header that sends back all that this reply has set. */
    public String cookies() {
      return headers.allValues("Set-Cookie").stream()
          .map(cookie -> cookie.split(";")[0])
          .collect(joining("; "));
    }

    public String header(String name) {
      return headers.firstValue(name).orElse(null);
    }
  }

  public Http(String base) {
    this(base, Map.of("Content-Type", "application/json"));
  }

  public Http with(String name, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(name, value);
    return new Http(base, more);
  }

  public Http basic(String user, String password) {
    return with("Authorization", basicHeader(user, password));
  }

  public static String basicHeader(String user, String password) {
    return "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
  }

  public Got get(String path) {
    return send("GET", path, "");
  }

  public Got post(String path, String body) {
    return send("POST", path, body);
  }

  public Got send(String method, String path, String body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(path.startsWith("http") ? path : base + path))
            .timeout(Duration.ofSeconds(60))
            .method(method, HttpRequest.BodyPublishers.ofString(body));
    headers.forEach(request::header);
    HttpResponse<String> reply =
        CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    return new Got(reply.statusCode(), reply.headers(), reply.body());
  }

  /** Polls as Power Automate does, until the answer is no 202. */
  public Got outcome(Got accepted) {
    assertThat(accepted.status()).as(accepted.body()).isEqualTo(202);
    eventually(() -> assertThat(get(accepted.header("Location")).status()).isNotEqualTo(202));
    return get(accepted.header("Location"));
  }
}
