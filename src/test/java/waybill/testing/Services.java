package waybill.testing;

import java.time.Clock;
import java.time.Duration;
import java.util.List;
import waybill.base.Json;

/** The onboarding flow's three services, and the settings that point a world at them. */
public record Services(Stripe stripe, Mailchimp mailchimp, Graph graph) {
  public static Services of(World world, Clock clock, Duration lag) {
    Services all =
        new Services(
            world.own(new Stripe(clock)),
            world.own(new Mailchimp(clock)),
            world.own(new Graph(clock, lag)));
    world.set(
        "stripe.url", all.stripe.url(), "stripe.api-key", "sk_test_key", "stripe.price", "price_1");
    world.set(
        "mailchimp.url",
        all.mailchimp.url(),
        "mailchimp.api-key",
        "mailchimp-key-us6",
        "mailchimp.list",
        "list1");
    world.set("graph.url", all.graph.url(), "graph.token-url", all.graph.url() + "/token");
    world.set(
        "graph.client-id",
        "app",
        "graph.client-secret",
        "graph-secret",
        "graph.redirect-url",
        "https://example.com/welcome");
    return all;
  }

  public static String signUp(String email, String card) {
    return Json.object()
        .put("email", email)
        .put("firstName", "Zoë")
        .put("lastName", "O'Neil & Co")
        .put("paymentMethod", card)
        .toString();
  }

  public List<Receiver> each() {
    return List.of(stripe, mailchimp, graph);
  }

  /** How many customers, cards, subscriptions, members, guests and charges there are. */
  public List<Integer> standing() {
    return List.of(
        stripe.live("customer").size(),
        stripe.live("card").size(),
        stripe.live("subscription").size(),
        mailchimp.members().size(),
        graph.mails().size(),
        stripe.charges().size());
  }
}
