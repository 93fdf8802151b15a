package waybill.flows;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.testing.InProcess;
import waybill.testing.Manual;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** The manual's syncs over several ticks, which their cases cannot play. */
class SyncRecipeTest {
  private static final Duration TICK = Duration.ofMinutes(15);
  private static final Duration SECOND = Duration.ofSeconds(1);

  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;
  private final Receiver shop = world.own(new Receiver(world.clock));
  private final AtomicReference<String> name = new AtomicReference<>("A");

  @BeforeEach
  void nameTheShop() {
    world.set("shop.url", shop.url());
  }

  /** Starts with one customer, whose time of change stays the same whatever becomes of its name. */
  private void startCustomers(boolean listHasNames) {
    String entry = "{\"id\": 7, \"changed\": \"" + world.clock.instant() + "\"";
    own.crm.answer(
        call -> {
          String whole = entry + ", \"name\": \"" + name.get() + "\"}";
          String listed = listHasNames ? whole : entry + "}";
          return Answer.json(
              200, call.path().equals("/customers") ? "{\"customers\": [" + listed + "]}" : whole);
        });
    world.route("customers.camel.yaml", Manual.example("recipes.md", "customers"));
    world.start();
    world.settle();
  }

  private List<String> copied() {
    return shop.calls().stream().map(call -> call.json().path("name").asText()).toList();
  }

  @Test
  void eachChangeUnderOneTimeIsCopiedOnceAlsoAChangeBack() {
    startCustomers(true);
    for (String next : List.of("B", "B", "A", "A")) {
      world.advance(SECOND);
      name.set(next);
      world.advance(TICK);
    }
    world.advance(SECOND);

    assertThat(copied()).containsExactly("A", "B", "A");
  }

  @Test
  void aSecondChangeThatTheListDoesNotShowIsCopied() {
    startCustomers(false);
    name.set("B");
    world.advance(SECOND);

    assertThat(copied()).containsExactly("B");
  }

  @Test
  void thePagingExampleKeepsItsBookmarkOverAnEmptyPageAndAReplyWithoutTheList() {
    own.crm.answerFirst(
        Answer.json(200, "{\"items\": [], \"newest\": \"c\"}"),
        Answer.json(200, "{\"items\": []}"),
        Answer.json(200, "{\"newest\": \"z\"}"));
    world.route("sync.camel.yaml", Manual.example("routes.md", "sync"));
    world.start();
    for (int tick = 0; tick < 3; tick++) {
      world.advance(TICK);
    }

    assertThat(own.crm.calls())
        .extracting(Receiver.Call::target)
        .containsExactly("/items?since=start", "/items?since=c", "/items?since=c");
    assertThat(world.alertText()).contains("sync");
  }
}
