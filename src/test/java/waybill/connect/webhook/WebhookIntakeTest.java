package waybill.connect.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.stripe.net.Webhook;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.testing.InProcess;
import waybill.testing.Manual;
import waybill.testing.OwnRoutes;
import waybill.testing.Signatures;

/** Signed webhooks, against each maker's published example or own library. */
class WebhookIntakeTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private void start(String kind, Object... settings) {
    for (int i = 0; i < settings.length; i += 2) {
      world.set("webhooks.in." + settings[i], settings[i + 1]);
    }
    world.unset("admin.");
    world.route(
        "own.camel.yaml",
        OwnRoutes.route(
            "durable:in?webhook=" + kind,
            """
        - setBody: {jq: '{key: variable("runKey"), body: ., headers: variable("headers")}'}
        - to: destination:crm
        """));
    world.start();
  }

  private int post(String flow, String body, Map<String, String> headers) {
    try {
      world
          .waybill()
          .api()
          .hooks()
          .accept(flow, new WebhookRequest(headers, body.getBytes(UTF_8), Map.of(), ""))
          .join();
      world.settle();
      return 200;
    } catch (HttpProblem refusal) {
      return refusal.status();
    }
  }

  private JsonNode started() {
    assertThat(world.runs("in")).hasSize(1);
    assertThat(own.calls()).hasSize(1);
    return own.crm.calls().get(0).json();
  }

  private String stripe(String secret, String body, long age) {
    long time = world.clock.instant().getEpochSecond() - age;
    return "t=" + time + ",v0=00,v1=00,v1=" + Signatures.hex(secret, time + "." + body);
  }

  @Test
  void stripeIsJudgedAsItsLibraryJudgesItWithEitherSecret() {
    start("stripe", "secret", "whsec_new", "old-secret", "whsec_old");
    String event = "{\n  \"id\": \"evt_1\",\n  \"name\": \"Zoë\"\n}";
    for (String header :
        List.of(
            stripe("whsec_other", event, 0),
            stripe("whsec_new", event + " ", 0),
            stripe("whsec_new", event, 301),
            stripe("whsec_new", event, 0).replace("v1=", "v0="),
            "t=1,v1=",
            stripe("whsec_new", event, 300),
            stripe("whsec_new", event, 0))) {
      boolean stripes =
          catchThrowable(
                  () ->
                      Webhook.Signature.verifyHeader(event, header, "whsec_new", 300, world.clock))
              == null;
      assertThat(post("in", event, Map.of("stripe-signature", header)))
          .as(header)
          .isEqualTo(stripes ? 200 : 401);
    }

    assertThat(post("in", event, Map.of("stripe-signature", stripe("whsec_old", event, 0))))
        .isEqualTo(200);
    assertThat(post("in", event, Map.of("stripe-signature", stripe("whsec_new", event, -301))))
        .isEqualTo(401);
    assertThat(post("in", "{}", Map.of("stripe-signature", stripe("whsec_new", "{}", 0))))
        .isEqualTo(400);
    assertThat(post("lead", event, Map.of())).isEqualTo(404);
    assertThat(started())
        .isEqualTo(Json.parse("{\"key\": \"evt_1\", \"body\": " + event + ", \"headers\": {}}"));
  }

  /** The values are those of GitHub's "Validating webhook deliveries". */
  @Test
  void githubsExample() {
    start("github", "secret", "It's a Secret to Everybody");
    Map<String, String> headers =
        Map.of(
            "x-hub-signature-256",
            "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17",
            "x-hub-signature",
            "sha1=00",
            "authorization",
            "Basic eDp5",
            "cookie",
            "a=b",
            "x-api-key",
            "k",
            "x-github-delivery",
            "d-1",
            "x-github-event",
            "ping");

    assertThat(
            Stream.of("Hello, World?", "Hello, World!", "Hello, World!")
                .map(body -> post("in", body, headers)))
        .containsExactly(401, 200, 200);
    assertThat(started())
        .isEqualTo(
            Json.parse(
                """
        {"key": "d-1", "body": "Hello, World!", "headers": {"x-github-delivery": "d-1", "x-github-event": "ping"}}
        """));
  }

  /** The values are those that the libraries of Standard Webhooks test with. */
  @Test
  void theStandardsExample() {
    world.clock.set(Instant.ofEpochSecond(1_614_265_330));
    start("standard", "secret", "whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw");
    Function<String, Integer> postAs =
        id ->
            post(
                "in",
                "{\"test\": 2432232314}",
                Map.of(
                    "webhook-id",
                    id,
                    "webhook-timestamp",
                    "1614265330",
                    "webhook-signature",
                    "v1,AAAA v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="));

    assertThat(Stream.of("msg_other", "msg_p5jXN8AQM9LWM0D4loKWxJek").map(postAs))
        .containsExactly(401, 200);
    world.advance(Duration.ofMinutes(6));
    assertThat(postAs.apply("msg_p5jXN8AQM9LWM0D4loKWxJek")).isEqualTo(401);
    assertThat(started().path("key").asText()).isEqualTo("msg_p5jXN8AQM9LWM0D4loKWxJek");
  }

  @Test
  void svixHasOtherNamesForTheStandardsHeaders() {
    world.clock.set(Instant.ofEpochSecond(1_614_265_330));
    start("standard", "secret", "whsec_" + "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw");

    assertThat(
            post(
                "in",
                "{\"test\": 2432232314}",
                Map.of(
                    "svix-id",
                    "msg_p5jXN8AQM9LWM0D4loKWxJek",
                    "svix-timestamp",
                    "1614265330",
                    "svix-signature",
                    "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=")))
        .isEqualTo(200);
    assertThat(started().path("key").asText()).startsWith("msg_");
  }

  /** The values are those of RFC 4231, test case 2. */
  @ParameterizedTest
  @CsvSource({
    "hex, 5BDCC146BF60754E6A042426089575C75A003F089D2739839DEC58B964EC3843",
    "base64, sha256=W9zBRr9gdU5qBCQmCJV1x1oAPwidJzmDnexYuWTsOEM="
  })
  void aPlainHmacInEitherEncoding(String encoding, String signature) {
    start("hmac", "secret", "Jefe", "header", "X-Proof", "encoding", encoding);
    String body = "what do ya want for nothing?";

    assertThat(
            Stream.of("x-signature", "x-proof", "x-proof")
                .map(name -> post("in", body, Map.of(name, signature))))
        .containsExactly(401, 200, 200);
    assertThat(started().path("headers")).isEmpty();
  }

  @Test
  void aFormBecomesJsonAndOneThatCannotIsHeld() {
    start("hmac", "secret", "s", "id-header", "X-Id");
    for (String form :
        List.of("name=Zo%C3%AB+M", "payload=%7B%22a%22%3A1%7D", "a=1&a=2", "a=%FF")) {
      post(
          "in",
          form,
          Map.of(
              "x-id",
              form,
              "x-signature",
              Signatures.hex("s", form),
              "content-type",
              "application/x-www-form-urlencoded"));
    }

    assertThat(own.crm.calls())
        .extracting(call -> call.json().path("body").toString())
        .containsExactly("{\"name\":\"Zoë M\"}", "{\"a\":1}", "{\"a\":[\"1\",\"2\"]}");
    assertThat(world.runs("in").get(0).cause()).startsWith("the posted form cannot be read");
  }

  @Test
  void aWebhookWithoutItsSecretIsRefusedAtStartUp() {
    assertThatThrownBy(() -> start("standard", "old-secret", "whsec_not base64"))
        .hasMessageContaining("waybill.webhooks.in.secret is missing")
        .hasMessageContaining("waybill.webhooks.in.old-secret must be whsec_ and bytes in base64")
        .hasMessageNotContaining("not base64");
  }

  @Test
  void theManualsPaymentShipsItsOrderAndAnUnpaidOneFails() {
    world.set("shop.url", own.crm.url(), "webhooks.paid.secret", "whsec_1");
    List.of("paid", "ship")
        .forEach(name -> world.route(name + ".camel.yaml", Manual.example("routes.md", name)));
    world.start();
    long paid = world.submit("ship", "{\"order\": 17}", "a");
    long unpaid = world.submit("ship", "{\"order\": 18}", "b");
    String event =
        """
        {"id": "evt_1", "type": "payment_intent.succeeded", "data": {"object": {"metadata": {"order": "17"}}}}
        """;
    post("paid", event, Map.of("stripe-signature", stripe("whsec_1", event, 0)));
    world.advance(Duration.ofDays(3));

    assertThat(own.calls()).containsExactly("PUT /shipments/17");
    assertThat(own.state(paid)).isEqualTo("done");
    assertThat(world.run(unpaid).cause()).isEqualTo("order 18 was not paid within three days");
  }
}
