package waybill.operate.console;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.testing.Browser;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Session;

/** A call without a key, as an operator meets it in the packaged application. */
class UnknownCallIT {
  @AutoClose private final Packaged world = new Packaged();
  private final Receiver crm = world.own(new Receiver(Clock.systemUTC()));

  @BeforeEach
  void writeRoutes() {
    world.set("crm.url", crm.url());
    world.route(
        "order.camel.yaml",
        """
        - from:
            uri: durable:order?api=true&check=direct:order-check
            steps:
              - to: destination:crm?path=/orders
              - setVariable: {name: id, jq: .id // "none"}
              - to: destination:crm?method=PUT&path=/orders/{id}/{shop}
        - from:
            uri: direct:order-check
            steps:
              - setVariable: {name: shop, jq: '.shop // "web" | ascii_downcase'}
        """);
  }

  private String submit(String body) {
    return "/api/runs/" + world.admin().post("/api/flows/order", body).json().path("id").asText();
  }

  private void awaitState(String run, String state) {
    eventually(
        () -> assertThat(world.admin().get(run).json().path("state").asText()).isEqualTo(state));
  }

  private List<String> paths() {
    return crm.calls().stream().map(Receiver.Call::path).toList();
  }

  @Test
  void aKillInTheMiddleOfACallHoldsItsRunUntilTheApiSaysThatItArrived() {
    Process first = world.start();
    crm.answer(
        call -> {
          first.onExit().join();
          return Answer.HANG_UP;
        });
    String run = submit("{}");
    eventually(() -> assertThat(crm.calls()).isNotEmpty());
    world.stop();
    crm.recover();
    world.start();
    awaitState(run, "held");

    String call = run + "/calls/" + world.admin().get(run).json().at("/unknownCalls/0/id").asText();
    assertThat(world.admin().post(call + "/arrived", "{\"id\": 7}").status()).isEqualTo(200);
    awaitState(run, "done");
    assertThat(world.admin().post(call + "/send-again", "").status()).isEqualTo(409);
    assertThat(paths()).containsExactly("/orders", "/orders/7/web");
  }

  @Test
  void theConsoleAsksAboutEachCallAndRetryingAllSendsNone() throws IOException {
    Browser browser = world.own(new Browser());
    crm.answerFirst(Answer.HANG_UP, Answer.HANG_UP);
    world.start();
    String arrived = submit("{\"note\": \"a " + Packaged.ADMIN_PASSWORD + "\"}");
    String lost = submit("{}");
    awaitState(arrived, "held");
    awaitState(lost, "held");
    browser.openAsAdmin(world.url() + "/console/runs?state=held");
    browser.press("Retry…");
    browser.awaitText("Retry: no run to change", "Left out: 2 runs");
    Session.of(world).submit("/console/review", "action", "RETRY", "run", "1-2");

    browser.open(world.url() + arrived.replace("/api/", "/console/"));
    browser.awaitText(
        "Did this call arrive?",
        "POST " + crm.url() + "/orders at crm",
        "a " + Packaged.ADMIN_PASSWORD);
    assertThat(browser.text()).doesNotContain("Retry now", "Run the stored input again");

    browser.picture("unknown-call");
    browser.type("reply", "{\"id\": ");
    browser.press("It arrived");
    browser.awaitText("cannot be read");
    browser.type("reply", "{\"id\": 7}");
    browser.press("It arrived");
    browser.awaitText("Ended", "admin said that a call had arrived");
    browser.open(world.url() + lost.replace("/api/", "/console/"));
    browser.press("Send it again");
    browser.awaitText("Ended", "admin sent a call again");

    assertThat(paths())
        .containsExactly("/orders", "/orders", "/orders/7/web", "/orders", "/orders/none/web");
  }

  @Test
  void oneActionDecidesAllUnknownCallsOfADestinationOrThoseThatAreChosen() throws IOException {
    Browser browser = world.own(new Browser());
    crm.answerFirst(Answer.status(502), Answer.status(502), Answer.status(502), Answer.status(502));
    world.start();
    List<String> runs = Stream.generate(() -> submit("{}")).limit(4).toList();
    runs.forEach(run -> awaitState(run, "held"));
    String calls = "/api/destinations/crm/calls";
    List<String> ids = world.admin().get(calls).json().findValuesAsText("id");
    assertThat(world.admin().post(calls + "/arrived", "{\"call\": []}").status()).isEqualTo(422);
    assertThat(
            world
                .admin()
                .post(calls + "/send-again", "{\"calls\": [\"" + ids.get(0) + "\"]}")
                .body())
        .isEqualTo("{\"decided\":1}");
    awaitState(runs.get(0), "done");

    browser.openAsAdmin(world.url() + "/console");
    browser.press("3 calls to crm may have arrived");
    browser.awaitText("Did these calls to crm arrive?", "POST " + crm.url() + "/orders");
    browser.picture("unknown-calls");
    browser.tick("Run " + runs.get(3).replace("/api/runs/", "") + ":");
    browser.press("Send them again");
    browser.awaitText("Sent again: 2 calls.", "acted on 1 call");
    assertThat(world.admin().post(calls + "/send-again", "").body()).isEqualTo("{\"decided\":1}");

    runs.forEach(run -> awaitState(run, "done"));
    assertThat(paths()).filteredOn("/orders"::equals).hasSize(8);
  }

  @Test
  void aCheckRouteThatFailsIsLoggedAndReported() {
    world.start();

    assertThat(world.admin().post("/api/flows/order", "{\"shop\": 5}").status()).isEqualTo(503);
    eventually(
        () -> assertThat(world.alertText()).contains("route direct:order-check: it takes no work"));
    assertThat(world.log()).contains("The route direct:order-check");
  }
}
