package waybill.flows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.data.text.CardNumbers;
import waybill.durable.history.History;
import waybill.testing.InProcess;
import waybill.testing.Manual;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Receiver.Call;
import waybill.testing.Services;

class OnboardingTest {
  private static final String EMAIL = "Zoe.O'Neil_x@example.org";
  private static final List<Integer> WHOLE = List.of(1, 1, 1, 1, 1, 1);
  private static final List<Integer> NOTHING = List.of(0, 0, 0, 0, 0, 0);

  @AutoClose private final InProcess world = new InProcess();
  private final Services services = Services.of(world, world.clock, Duration.ofSeconds(15));

  private long signUp(String card) {
    return world.submit("onboarding", Services.signUp(EMAIL, card), card);
  }

  private void await(long run, String state) {
    world.advanceUntil(run, state, Duration.ofSeconds(10));
  }

  private void intercept(String pattern, BiFunction<Receiver, Call, Answer> fault) {
    for (Receiver service : services.each()) {
      service.answer(
          call ->
              (call.method() + " " + call.path()).matches(pattern)
                  ? fault.apply(service, call)
                  : service.normally(call));
    }
  }

  @BeforeEach
  void setUp() throws IOException {
    world.withoutRedelivery();
  }

  @Test
  void aGoodCardGivesEverythingOnceAndTheIds() {
    world.start();
    long run = signUp("pm_good");
    await(run, "done");

    assertThat(services.standing()).isEqualTo(WHOLE);
    assertThat(Json.parse(world.result(run)).valueStream().map(JsonNode::asText))
        .containsExactly(
            "cus_1",
            "sub_4",
            "in_3",
            Digest.md5("zoe.o'neil_x@example.org"),
            "guest_1",
            "https://login.example/redeem/guest_1");
    assertThat(services.stripe().all("customer").get(0).path("email").asText()).isEqualTo(EMAIL);
  }

  @Test
  void aDeclinedCardIsUndoneInReverseAndASecondTryWaitsForThatAndSucceeds() {
    world.start();
    long declined = signUp("pm_declined");
    world.settle();
    long second = signUp("pm_good");
    await(second, "done");

    assertThat(world.run(declined).state() + " " + world.run(declined).cause())
        .isEqualTo("failed the payment was declined: Your card was declined.");
    assertThat(
            world.store().db().read(sql -> History.steps(sql, declined)).stream()
                .map(History.Step::name)
                .filter(name -> name.endsWith("undo")))
        .containsExactly(
            Stream.of("payment", "guest", "member", "subscription", "card", "customer")
                .map(name -> "onboarding-" + name + "-undo")
                .toArray(String[]::new));
    assertThat(services.standing()).isEqualTo(WHOLE);
  }

  @ParameterizedTest
  @CsvSource({"false, 9", "true, 9", "true, 9000"})
  void someoneWhoWasThereBeforeStaysUnchanged(boolean knownByAlias, int days) {
    services.mailchimp().add(EMAIL, "unsubscribed");
    services
        .graph()
        .addOld(
            knownByAlias ? "other@example.org" : EMAIL,
            knownByAlias ? EMAIL : "",
            world.clock.instant().minus(Duration.ofDays(days)));
    world.start();
    await(signUp("pm_declined"), "failed");

    assertThat(services.standing()).containsExactly(0, 0, 0, 1, 1, 0);
    assertThat(services.mailchimp().calls()).extracting(Call::method).containsOnly("GET");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "nobody",
        "a+b@example.org",
        "-a@example.org",
        "a@b",
        "a b@example.org",
        "a@example.org, b@example.org",
        ""
      })
  void aBadAddressFailsBeforeAnyCall(String email) {
    world.start();
    long run = world.submit("onboarding", Services.signUp(email, "pm_good"), "k");
    await(run, "failed");

    assertThat(services.stripe().calls()).isEmpty();
  }

  @Test
  void theDeadlineUndoesARunThatIsStuck() {
    intercept("PUT .*", (service, call) -> Answer.status(503));
    world.start();
    long run = signUp("pm_good");
    world.advance(Duration.ofHours(20).minusSeconds(1));
    assertThat(world.run(run).state()).isEqualTo("pending");

    world.advance(Duration.ofSeconds(1));
    await(run, "failed");
    assertThat(services.standing()).isEqualTo(NOTHING);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCancelDuringAnUnclearPaymentReadsTheInvoiceFirst(boolean paid) {
    intercept(
        "POST .*/pay",
        (service, call) ->
            paid && service.normally(call).status() != 200 ? Answer.status(418) : Answer.HANG_UP);
    world.start();
    long run = signUp("pm_good");
    world.settle();
    world.cancel(run);

    await(run, paid ? "done" : "cancelled");
    assertThat(services.standing()).isEqualTo(paid ? WHOLE : NOTHING);
  }

  @Test
  void anUndoThatKeepsFailingShowsWhatIsLeftAndGoesOnUntilItWorks() {
    intercept("DELETE /v1/subscriptions/.*", (service, call) -> Answer.status(400));
    world.start();
    long run = signUp("pm_declined");
    IntStream.range(0, 5).forEach(n -> world.advance(Duration.ofDays(1)));
    world.cancel(run);
    assertThat(world.alertText())
        .contains(
            "Left standing: Stripe subscription sub_4; the card pm_declined on that customer; Stripe customer cus_1");

    services.stripe().recover();
    await(run, "failed");
    assertThat(services.standing()).isEqualTo(NOTHING);
  }

  @Test
  void anInvitationThatFailedAfterItsEffectIsNotRepeatedWhileTheGuestLags() {
    intercept(
        "POST /v1.0/invitations",
        (service, call) -> {
          Answer answer = service.normally(call);
          return call.json().has("resetRedemption") ? answer : Answer.status(500);
        });
    world.start();
    long run = signUp("pm_good");
    await(run, "done");
    assertThat(services.graph().made()).isOne();
    assertThat(world.result(run)).contains("redeem/guest_1");
  }

  @Test
  void aGuestWhoWasMadeJustBeforeStaysAndIsReported() {
    world.start();
    world.advance(Duration.ofDays(1));
    services.graph().addOld(EMAIL, EMAIL, world.clock.instant().minusSeconds(5));
    await(signUp("pm_declined"), "failed");
    world.advance(Duration.ofMinutes(10));

    assertThat(services.graph().mails()).containsExactly(EMAIL);
    assertThat(world.alertText()).contains("the Entra guest old stays");
  }

  @Test
  void aMemberWhomAPersonArchivedStaysSoThoughAnUndoOnceDidTheSame() {
    world.start();
    await(signUp("pm_declined"), "failed");
    await(signUp("pm_good"), "done");
    assertThat(services.mailchimp().members()).hasSize(1);

    services.stripe().live("subscription").forEach(each -> each.put("gone", true));
    services.mailchimp().add(EMAIL, "archived");
    await(signUp("pm_other"), "done");
    world.advance(Duration.ofMinutes(10));
    assertThat(services.mailchimp().members()).isEmpty();
    assertThat(world.alertText()).contains("stays archived");
  }

  @Test
  void aMemberWhomMailchimpLeavesArchivedPaysNothing() {
    intercept("PUT .*", (service, call) -> Answer.json(200, Map.of("status", "archived")));
    world.start();
    await(signUp("pm_good"), "failed");

    assertThat(services.standing()).isEqualTo(NOTHING);
  }

  @Test
  void aBankDebitIsRefused() {
    world.start();
    long run = signUp("pm_bank");
    await(run, "failed");

    assertThat(world.run(run).cause()).contains("not a card");
    assertThat(services.standing()).isEqualTo(NOTHING);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStored500IsFollowedByALookAndANewKey(boolean afterItsEffect) {
    AtomicBoolean first = new AtomicBoolean(true);
    intercept(
        "POST /v1/customers",
        (service, call) -> {
          if (!first.getAndSet(false)) {
            return service.normally(call);
          } else if (afterItsEffect) {
            service.normally(call);
          }
          return services.stripe().stored(call, Answer.status(500));
        });
    world.start();
    await(signUp("pm_good"), "done");

    assertThat(services.standing()).isEqualTo(WHOLE);
  }

  @Test
  void stripesShouldRetryOverridesTheStatus() {
    services
        .stripe()
        .answerFirst(
            Answer.json(200, "{\"data\":[]}"), Answer.status(400, "Stripe-Should-Retry", "true"));
    world.start();

    await(signUp("pm_good"), "done");
  }

  @Test
  void theManualsSagaIsUndone() {
    Receiver travel = world.own(new Receiver(world.clock));
    travel.answer(call -> Answer.status(call.path().startsWith("/flights") ? 409 : 200));
    world.set("travel.url", travel.url());
    world.route("trip.camel.yaml", Manual.example("sagas.md", "trip"));
    world.start();
    await(world.submit("trip", "{}", "k"), "failed");

    assertThat(travel.calls())
        .extracting(call -> call.method() + " " + call.path())
        .containsExactly("PUT /rooms/k", "PUT /flights/k", "DELETE /rooms/k");
  }

  @ParameterizedTest
  @CsvSource({
    "4242424242424242, true",
    "'4242 4242 4242 4242 12', true",
    "3782-822463-10005, true",
    "pm_4242424242424242, true",
    "4242424242424241, false",
    "+4915112345678903, false",
    "pm_1N4242424242424242x, false"
  })
  void cardNumbersAreRecognised(String text, boolean card) {
    assertThat(CardNumbers.anyIn(text)).isEqualTo(card);
  }

  @ParameterizedTest
  @ValueSource(strings = {EMAIL, "zoe.o'neil_x@example.org"})
  void aMemberWhoSignsUpAgainIsRefusedAndKeepsEverything(String email) {
    world.start();
    await(signUp("pm_good"), "done");
    long again = world.submit("onboarding", Services.signUp(email, "pm_good_2"), "again");
    await(again, "failed");

    assertThat(world.run(again).cause()).contains("already a member");
    assertThat(services.standing()).isEqualTo(WHOLE);
  }
}
