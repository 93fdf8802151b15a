package waybill.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Clock;
import java.util.Map;
import java.util.UUID;
import org.jsoup.nodes.Entities;
import waybill.base.Json;
import waybill.base.RandomTokens;
import waybill.durable.journal.Call;
import waybill.testing.Http;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Services;

/**
 * A site's own sign-up form and server, as docs/sagas.md describes them, with two test cards. Each
 * page has a key of its own, which is the Idempotency-Key, so a double click joins once.
 */
final class SignUpForm extends Receiver {
  private static final String PAGE =
      """
      <!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>Join</title><link rel="stylesheet" href="%s/assets/waybill.css">
      <main class="narrow card"><h1>Join</h1><form method="post" action="/" class="stack"><input type="hidden" name="key" value="%s">
      <label>Email <input name="email" value="member%d@example.org"></label>
      <label>First name <input name="firstName" value="Ada"></label>
      <label>Last name <input name="lastName" value="Example"></label>
      <label>Test card <select name="card"><option value="pm_good">A good card<option value="pm_declined">A declined card</select></label>
      <button class="primary">Join</button></form>%s</main>
      """;

  private final Packaged world;
  private final Services services;
  private final Http waybill;

  SignUpForm(Packaged world, Services services) {
    super(Clock.systemUTC());
    this.world = world;
    this.services = services;
    String key = RandomTokens.next();
    world.set("api-keys.sign-up.secret", key, "api-keys.sign-up.flows", "onboarding");
    waybill = world.anonymous().with("Authorization", "Bearer " + key);
  }

  /** A post is answered with a redirect, so that a reload only looks. */
  @Override
  public Answer normally(Call call) {
    if (call.method().equals("POST")) {
      Http.Got accepted = join(call.form());
      return accepted.status() == 202
          ? Answer.status(303, "Location", "/?run=" + accepted.json().path("id").asLong())
          : page("<p>" + Entities.escape(accepted.json().path("detail").asText()) + "</p>");
    }
    String run = call.form().getOrDefault("run", "");
    return page(run.matches("\\d+") ? outcome(run) : "");
  }

  private Answer page(String outcome) {
    return new Answer(
        200,
        Map.of("Content-Type", "text/html"),
        PAGE.formatted(world.url(), UUID.randomUUID(), calls().size(), outcome));
  }

  private Http.Got join(Map<String, String> form) {
    String key = form.get("key");
    ObjectNode request =
        Json.object()
            .put("email", form.get("email"))
            .put("firstName", form.get("firstName"))
            .put("lastName", form.get("lastName"))
            .put("paymentMethod", form.get("card") + "_" + Integer.toHexString(key.hashCode()));
    return waybill.with("Idempotency-Key", key).post("/api/flows/onboarding", request.toString());
  }

  private String outcome(String run) {
    String location = "/api/runs/" + run + "/result";
    eventually(() -> assertThat(waybill.get(location).status()).isNotEqualTo(202));
    Http.Got result = waybill.get(location);
    return "<p>%s <a href=\"%s/console/runs/%s\">See the run</a></p><p>%s</p><p>Customers, cards, subscriptions, members, guests and charges now: %s</p>"
        .formatted(
            result.status() == 200 ? "Welcome!" : "That failed, and was undone.",
            world.url(),
            run,
            Entities.escape(
                result.status() == 200
                    ? "Your customer number is " + result.json().path("customerId").asText() + "."
                    : result.json().path("detail").asText()),
            services.standing());
  }
}
