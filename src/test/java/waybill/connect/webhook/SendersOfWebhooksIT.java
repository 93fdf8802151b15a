package waybill.connect.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.base.UrlEncodedForm;
import waybill.testing.Http;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Session;
import waybill.testing.Signatures;

/** The handshakes, secrets and forms of senders that differ from the usual, over HTTP. */
class SendersOfWebhooksIT {
  private static final String SECRET = "c2VjcmV0LW9mLXRoaXMtdGVzdA";

  @AutoClose private final Packaged world = new Packaged();
  private final Receiver crm = world.own(new Receiver(Clock.systemUTC()));

  private Http start(String kind) {
    world.set("crm.url", crm.url(), "webhooks.in.secret", SECRET);
    world.route(
        "own.camel.yaml", OwnRoutes.route("durable:in?webhook=" + kind, "- to: destination:crm"));
    world.start();
    return world.anonymous();
  }

  private void assertGot(String... bodies) {
    eventually(
        () ->
            assertThat(crm.calls())
                .extracting(Receiver.Call::body)
                .containsExactlyInAnyOrder(bodies));
  }

  @Test
  void slackProvesItsUrlAndRepeatsAnEvent() {
    Http http = start("slack");
    String now = String.valueOf(Instant.now().getEpochSecond());
    Function<String, Http.Got> post =
        body ->
            http.with("X-Slack-Request-Timestamp", now)
                .with("X-Slack-Signature", "v0=" + Signatures.hex(SECRET, "v0:" + now + ":" + body))
                .post("/hooks/in", body);
    String proof = "{\"type\":\"url_verification\",\"challenge\":\"c-1\"}";

    assertThat(http.post("/hooks/in", proof).status()).isEqualTo(401);
    assertThat(post.apply(proof).body()).isEqualTo("c-1");
    assertThat(post.apply("ssl_check=1&token=t").status()).isEqualTo(200);
    // An id that no database can store as it is, and another that differs only there.
    List<String> events = List.of("{\"event_id\":\"E\\ud800\"}", "{\"event_id\":\"E\\ud801\"}");
    assertThat(Stream.of(0, 0, 1).map(n -> post.apply(events.get(n)).status())).containsOnly(200);
    assertGot(events.toArray(String[]::new));
  }

  @Test
  void metaProvesItsUrlWithAGet() {
    world.set("webhooks.in.verify-token", "hello-there");
    Http http = start("meta");
    String proof = "/hooks/in?hub.mode=subscribe&hub.challenge=42&hub.verify_token=";

    assertThat(http.get(proof + "other").status()).isEqualTo(403);
    assertThat(http.get(proof + "hello-there").body()).isEqualTo("42");
    assertThat(
            Stream.of("other", SECRET)
                .map(
                    key ->
                        http.with("X-Hub-Signature-256", "sha256=" + Signatures.hex(key, "{}"))
                            .post("/hooks/in", "{}")
                            .status()))
        .containsExactly(401, 200);
    assertGot("{}");
  }

  @Test
  void aFormToolThatCannotSignHasTheSecretInItsUrl() {
    Http http = start("token");
    String url = "/hooks/in/" + SECRET;
    Http form = http.with("Content-Type", UrlEncodedForm.TYPE).with("X-Original-Uri", url);
    String part = "--b\r\nContent-Disposition: form-data; name=";
    String multipart =
        part
            + "\"Größe\"\r\n\r\nWeiß\r\n"
            + part
            + "\"cv\"; filename=\"ä.txt\"\r\nContent-Type: text/plain\r\n\r\nhi\r\n"
            + part
            + "\"none\"; filename=\"\"\r\n\r\n\r\n--b--\r\n";

    assertThat(Stream.of("/hooks/in", url + "x").map(path -> form.post(path, "a=1").status()))
        .containsOnly(401);
    assertThat(http.post(url + "?validationToken=a%20%3Cb", "").body()).isEqualTo("a <b");
    long run = form.post(url, "a=1&a=2&b%5B%5D=3").json().path("run").asLong();
    form.with("Content-Type", UrlEncodedForm.TYPE + "; charset=ISO-8859-1")
        .post(url, "n=Ren%E9e%80");
    long unreadable = form.post(url, "n=Ren%E9e").json().path("run").asLong();
    Stream.of("b", "other")
        .forEach(
            boundary ->
                http.with("Content-Type", "multipart/form-data; boundary=" + boundary)
                    .post(url, multipart.replace("--b", "--" + boundary)));

    assertGot(
        "{\"a\":[\"1\",\"2\"],\"b[]\":[\"3\"]}",
        "{\"n\":\"Renée€\"}",
        "{\"Größe\":\"Weiß\",\"cv\":{\"name\":\"ä.txt\",\"type\":\"text/plain\",\"content\":\"aGk=\"}}");
    assertThat(world.admin().get("/api/runs/" + unreadable).json().path("cause").asText())
        .contains("is not text in UTF-8");
    assertThat(
            world.log()
                + Session.of(world).pages().get("/console/runs/" + run).body()
                + world.admin().get("/q/metrics").body())
        .contains("x-original-uri")
        .doesNotContain(SECRET);
  }
}
