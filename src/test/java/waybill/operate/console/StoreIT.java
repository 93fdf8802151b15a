package waybill.operate.console;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Browser;
import waybill.testing.Http;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;

/** The store, lines and batches, as an operator meets them. */
class StoreIT {
  @AutoClose private final Packaged world = new Packaged();

  @Test
  void anEntryIsLookedUpCorrectedAndErased() throws IOException {
    world.route(
        "own.camel.yaml",
        OwnRoutes.route("durable:job?api=true", "- to: store:put?key=contact/${jq(.id)}"));
    world.start();
    Http admin = world.admin();
    admin.outcome(admin.post("/api/flows/job", "{\"id\":7,\"name\":\"<b>Okonkwo</b>\"}"));
    assertThat(admin.send("PUT", "/api/store/other", "\"text\"").status()).isEqualTo(204);
    assertThat(admin.send("PUT", "/api/store/other", "text").status()).isEqualTo(400);
    assertThat(admin.get("/api/store?q=OTH").body()).isEqualTo("{\"keys\":[\"other\"]}");
    assertThat(world.anonymous().get("/api/store/other").status()).isEqualTo(401);
    assertThat(admin.send("DELETE", "/api/store/other", "").status()).isEqualTo(204);
    assertThat(admin.get("/api/store/other").status()).isEqualTo(404);

    try (Browser browser = new Browser()) {
      browser.openAsAdmin(world.url() + "/console/store");
      browser.press("contact/7");
      browser.awaitText("Correct or remove this entry");
      assertThat(browser.value("json")).contains("<b>Okonkwo</b>");
      browser.picture("store");
      browser.type("json", "{\"name\": Okafor}");
      browser.press("Save");
      browser.awaitText("The value is not JSON");
      browser.type("json", "{\"name\": \"Okafor\"}");
      browser.press("Save");
      browser.awaitText("The entry is saved.");
      assertThat(admin.get("/api/store/contact/7").body()).isEqualTo("{\"name\":\"Okafor\"}");

      browser.open(world.url() + "/console/erasure");
      browser.type("text", "okafor");
      browser.press("Find their runs");
      browser.awaitText("contact/7");
      browser.press("Yes, erase");
      browser.awaitText("entries of the store");
    }
    assertThat(admin.get("/api/store/contact/7").status()).isEqualTo(404);
  }

  @Test
  void aRunsPageSaysWhoWaitsBehindItAndLinksToItsBatch() throws IOException {
    world.route(
        "own.camel.yaml",
        OwnRoutes.route(
                "durable:job?api=true&orderBy=all", "- to: durable:bulk\n- to: durable:stuck")
            + OwnRoutes.route("durable:stuck", "- to: run:hold?cause=look")
            + OwnRoutes.route("durable:bulk?collect=1&within=1m", "- log: got"));
    world.start();
    List<String> runs =
        IntStream.range(0, 3)
            .mapToObj(
                n ->
                    world
                        .admin()
                        .post("/api/flows/job", "{\"n\":" + n + "}")
                        .json()
                        .path("id")
                        .asText())
            .toList();
    eventually(
        () ->
            assertThat(world.admin().get("/api/runs/" + runs.get(0)).json().path("batches"))
                .hasSize(1));
    String batch = world.admin().get("/api/runs/" + runs.get(0)).json().at("/batches/0").asText();

    try (Browser browser = new Browser()) {
      browser.openAsAdmin(world.url() + "/console/runs/" + runs.get(0));
      browser.awaitText("2 later runs with the same value wait", "Its items went to");
      browser.picture("line");
      browser.open(world.url() + "/console/runs/" + runs.get(1));
      browser.awaitText("It waits for the end of the earlier runs with its value");
      browser.open(world.url() + "/console/runs/" + batch);
      browser.awaitText("Collected from", "1 run");
    }
  }
}
