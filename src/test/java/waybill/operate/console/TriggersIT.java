package waybill.operate.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.testing.Browser;
import waybill.testing.Http;
import waybill.testing.Manual;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Signatures;
import waybill.testing.TestDatabase;

/** Schedules, webhooks, signals and joins in the packaged application, by HTTP and in a browser. */
class TriggersIT {
  private static final String SHOP_KEY = "the key of the shop";
  private static final String OTHER_KEY = "the key of another";

  @AutoClose private final Packaged world = new Packaged();
  private final Receiver shop = world.own(new Receiver(Clock.systemUTC()));

  @BeforeEach
  void writeRoutes() {
    world.set("shop.url", shop.url());
    world.route("ship.camel.yaml", Manual.example("routes.md", "ship"));
  }

  private String ship(String order) {
    return "/api/runs/"
        + world
            .admin()
            .post("/api/flows/ship", "{\"order\": \"" + order + "\"}")
            .json()
            .path("id")
            .asText();
  }

  @Test
  void aSignedFormBecomesALeadAndRefusalsShow() {
    world.set(
        "webhooks.lead-webhook.secret",
        "the form's secret",
        "webhooks.lead-webhook.id-field",
        "entry");
    world.start();
    String form = "entry=7&First=Zo%C3%AB&Last=M%C3%BCller";
    Http unsigned = world.anonymous().with("Content-Type", "application/x-www-form-urlencoded");
    Http signed = unsigned.with("X-Signature", Signatures.hex("the form's secret", form));

    String hook = "/hooks/lead-webhook";
    assertThat(
            List.of(
                unsigned.post(hook, form),
                signed.post(hook, form + "x"),
                signed.post(hook, "x".repeat((1 << 20) + 1)),
                signed.post("/hooks/lead", form)))
        .extracting(Http.Got::status)
        .containsExactly(401, 401, 413, 404);
    long first = signed.post(hook, form).json().path("run").asLong();
    assertThat(signed.post(hook, form).json().path("run").asLong()).isEqualTo(first);
    eventually(() -> assertThat(world.flowfinity.records()).containsOnlyKeys("webhook:7"));

    assertThat(world.flowfinity.calls().get(0).body()).contains("Zoë", "Müller");
    JsonNode leads = world.admin().get("/api/runs?startedBy=" + first).json().path("runs");
    assertThat(leads).extracting(run -> run.path("key").asText()).containsExactly("webhook:7");
    assertThat(
            world.admin().get("/api/runs/" + leads.at("/0/id")).json().path("startedBy").asLong())
        .isEqualTo(first);
    assertThat(world.admin().get("/api/runs/" + first).json().path("startedRuns").asInt()).isOne();
    assertThat(world.admin().get("/q/metrics").body())
        .contains(
            "waybill_webhook_refusals_total{flow=\"lead-webhook\",status=\"401\"} 2",
            "{flow=\"lead-webhook\",status=\"413\"} 1",
            "{flow=\"\",status=\"404\"} 1");
    assertThat(world.log())
        .contains(
            "A webhook for lead-webhook was refused with 401: The header X-Signature is missing.")
        .doesNotContain("the form's secret");
  }

  @Test
  void anApiKeySignalsOnlyItsFlowsAndASignalOutlivesAKill() {
    world.set("api-keys.shop.secret", SHOP_KEY, "api-keys.shop.flows", "lead, ship");
    world.set("api-keys.other.secret", OTHER_KEY, "api-keys.other.flows", "lead, shipping");
    world.start();
    String run = ship("a/é");
    String signal = "/api/signals/paid-a/%C3%A9";
    eventually(
        () ->
            assertThat(world.admin().get(run).json().at("/steps/0/waitsFor").asText())
                .isEqualTo("the signal paid-a/é"));
    Http keyed = world.anonymous().with("X-API-Key", SHOP_KEY).with("Idempotency-Key", "one");

    assertThat(
            List.of(
                world.anonymous().with("X-API-Key", OTHER_KEY).post(signal, "{\"by\": \"other\"}"),
                keyed.post(signal, "{oops"),
                keyed.post(signal, "{'by': 'shop'}"),
                keyed.post(signal, "{\"by\":\"shop\"}"),
                keyed.post(signal, "{}")))
        .extracting(Http.Got::status)
        .containsExactly(202, 400, 202, 202, 422);
    world.stop();
    world.start();

    eventually(
        () -> assertThat(world.admin().get(run).json().path("state").asText()).isEqualTo("done"));
    assertThat(shop.calls())
        .isNotEmpty()
        .extracting(Receiver.Call::body)
        .containsOnly("{\"by\":\"shop\"}");
  }

  @Test
  void twoNodesShareTicksSignalsAndJoins() {
    assumeTrue(TestDatabase.isPostgres(), "only PostgreSQL is shared");
    world.route("quote.camel.yaml", Manual.example("routes.md", "quote"));
    world.route(
        "count.camel.yaml",
        OwnRoutes.route(
            "durable:count?every=1s",
            "- setBody: {jq: '{n: (variable(\"previous\").n + 1)}'}\n- to: destination:shop?path=/count"));
    shop.answer(
        call -> Answer.json(200, call.path().equals("/count") ? call.body() : "{\"price\": 1}"));
    world.start();
    int port = Packaged.freePort();
    world.awaitLive(world.launch(port, List.of()), port);
    Http second = new Http("http://127.0.0.1:" + port).basic("admin", Packaged.ADMIN_PASSWORD);

    Http.Got quote =
        second.post(
            "/api/flows/quote",
            Json.text(Json.of(Map.of("parts", Collections.nCopies(500, Map.of("id", 1))))));
    for (int order = 0; order < 100; order++) {
      ship(String.valueOf(order));
      second.post("/api/signals/paid-" + order, "{}");
    }

    assertThat(second.outcome(quote).body()).isEqualTo("{\"total\":500}");
    eventually(
        () ->
            assertThat(shop.calls()).filteredOn(call -> call.method().equals("PUT")).hasSize(100));
    eventually(
        () ->
            assertThat(shop.calls())
                .filteredOn(call -> call.path().equals("/count"))
                .hasSizeGreaterThan(4));
    List<Integer> counts =
        shop.calls().stream()
            .filter(call -> call.path().equals("/count"))
            .map(call -> call.json().path("n").asInt())
            .toList();
    assertThat(counts).isEqualTo(IntStream.rangeClosed(1, counts.size()).boxed().toList());
  }

  @Test
  void theConsoleShowsSchedulesWaitsAndWhichRunStartedWhich() throws IOException {
    Browser browser = world.own(new Browser());
    world.route(
        "orders.camel.yaml",
        """
        - from:
            uri: durable:orders?cron=0 6 29 2 *&zone=Europe/Berlin
            steps:
              - split:
                  jq: "[{order: 17}, {order: 18}]"
                  steps:
                    - idempotentConsumer: {jq: '"order-\\(.order)"', idempotentRepository: ship-runs, steps: [to: "durable:ship"]}
        """);
    world.start();
    ship("of another");
    browser.zone("UTC");
    browser.openAsAdmin(world.url() + "/console");
    browser.awaitText("Schedules", "0 6 29 2 * in Europe/Berlin", "-02-29 05:00:00");
    browser.picture("schedules");

    browser.press("Run now");
    browser.awaitText("Ended", "admin started the flow orders");
    browser.press("2 runs");
    assertThat(browser.text()).contains("order-17", "order-18").doesNotContain("A request to ship");
    browser.picture("started-runs");
    browser.press("order-17");
    browser.awaitText("It waits for the signal paid-17, until 2", "Started by");
    browser.picture("waiting-run");

    world.admin().post("/api/signals/paid-17", "{}");
    browser.awaitText("Ended");
    browser.press("Run 2");
    browser.awaitText("run-now:orders:");
  }
}
