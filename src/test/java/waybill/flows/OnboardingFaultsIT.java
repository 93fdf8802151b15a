package waybill.flows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.base.Digest;
import waybill.testing.Http;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;
import waybill.testing.Receiver.Call;
import waybill.testing.Services;
import waybill.testing.Stripe;

/**
 * Every call of every step and undo, failed in every way. Each case is a person of their own, and
 * all run at once, so that one real kill -9 meets every call.
 */
class OnboardingFaultsIT {
  private static final List<String> FORWARD =
      List.of(
          "GET /v1/customers",
          "POST /v1/customers",
          "POST .*/attach",
          "GET /v1/subscriptions",
          "POST /v1/subscriptions",
          "GET /3.0/.*",
          "PUT /3.0/.*",
          "GET /v1.0/users",
          "POST /v1.0/invitations",
          "GET /v1/invoices/.*",
          "POST .*/pay");
  private static final List<String> BACKWARD =
      List.of(
          "GET /v1/invoices/.*",
          "GET /v1.0/users/.*",
          "DELETE /v1.0/users/.*",
          "GET /3.0/.*",
          "POST .*/tags",
          "DELETE /3.0/.*",
          "GET /v1/subscriptions",
          "DELETE /v1/subscriptions/.*",
          "POST .*/detach",
          "DELETE /v1/customers/.*");

  private enum Fault {
    REFUSAL,
    ERROR_BEFORE,
    ERROR_AFTER,
    REPLY_LOST,
    KILL_BEFORE,
    KILL_AFTER
  }

  /** One person, and the one call of theirs that fails. */
  private record Case(
      String name,
      String call,
      boolean inUndo,
      Fault fault,
      Set<String> marks,
      AtomicBoolean armed,
      AtomicBoolean hit) {
    String email() {
      return name + "@example.org";
    }

    boolean owns(Call made) {
      return Stream.of((made.target() + " " + made.body()).split("\\W+|%\\p{XDigit}{2}"))
              .anyMatch(marks::contains)
          || URLDecoder.decode(made.target(), UTF_8).contains("'" + email());
    }

    @Override
    public String toString() {
      return (inUndo ? "undo, " : "step, ") + call + ", " + fault;
    }
  }

  @AutoClose private final Packaged world = new Packaged();
  private final Services services = Services.of(world, Clock.systemUTC(), Duration.ofMillis(300));
  private final List<Case> cases = new ArrayList<>();
  private final CountDownLatch killed = new CountDownLatch(1);

  private Answer serve(Receiver service, Call call) {
    Case person = cases.stream().filter(each -> each.owns(call)).findAny().orElse(null);
    if (person == null) {
      return service.normally(call);
    }
    Supplier<Answer> effect =
        () -> {
          Answer answer = service.normally(call);
          Pattern.compile("(cus|sub|in|guest)_\\d+")
              .matcher(answer.body())
              .results()
              .forEach(id -> person.marks().add(id.group()));
          person.armed().compareAndSet(false, answer.status() == 402);
          return answer;
        };
    if (!person.armed().get()
        || !(call.method() + " " + call.path()).matches(person.call())
        || person.hit().getAndSet(true)) {
      return effect.get();
    }
    if (Set.of(Fault.ERROR_AFTER, Fault.REPLY_LOST, Fault.KILL_AFTER).contains(person.fault())) {
      effect.get();
    }
    return switch (person.fault()) {
      case REFUSAL -> Answer.json(400, Map.of("error", Map.of("message", "refused")));
      case ERROR_BEFORE, ERROR_AFTER ->
          service instanceof Stripe stripe
              ? stripe.stored(call, Answer.status(500))
              : Answer.status(500);
      case REPLY_LOST -> Answer.HANG_UP;
      case KILL_BEFORE, KILL_AFTER -> untilKilled();
    };
  }

  private Answer untilKilled() {
    try {
      killed.await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return Answer.HANG_UP;
  }

  private void addCases(List<String> calls, boolean inUndo) {
    for (String call : calls) {
      for (Fault fault : Fault.values()) {
        String name = "person" + cases.size();
        Set<String> marks = ConcurrentHashMap.newKeySet();
        marks.addAll(
            List.of(
                name, Digest.md5(name + "@example.org"), (inUndo ? "pm_declined_" : "pm_") + name));
        cases.add(
            new Case(
                name, call, inUndo, fault, marks, new AtomicBoolean(!inUndo), new AtomicBoolean()));
      }
    }
  }

  @Test
  void eachCaseEndsWithEverythingOnceOrNothingLeftAndNothingCharged() throws IOException {
    addCases(FORWARD, false);
    addCases(BACKWARD, true);
    services.each().forEach(service -> service.answer(call -> serve(service, call)));
    // Room for every call that hangs until the kill.
    for (String service : List.of("stripe", "mailchimp", "graph")) {
      String file = "onboarding-" + service + ".camel.yaml";
      world.route(
          file,
          Files.readString(Path.of("routes", file))
              .replaceAll(
                  "(uri: durable:onboarding-[\\w-]+\n)( +parameters:\n)?",
                  "$1      parameters:\n        concurrentConsumers: 12\n"));
    }
    world.set("graph.lag-delay", "1s");
    Stream.of("stripe", "mailchimp", "graph")
        .forEach(name -> world.set(name + ".concurrency", 64, name + ".response-timeout", "5m"));
    world.start();
    Map<Case, Http.Got> accepted = new LinkedHashMap<>();
    for (Case person : cases) {
      String card = (person.inUndo() ? "pm_declined_" : "pm_") + person.name();
      accepted.put(
          person,
          world.admin().post("/api/flows/onboarding", Services.signUp(person.email(), card)));
    }

    eventually(() -> assertThat(cases.stream().filter(person -> !person.hit().get())).isEmpty());
    world.stop();
    killed.countDown();
    world.start();

    accepted.forEach((person, got) -> verify(person, world.admin().outcome(got).status() == 200));
  }

  private void verify(Case person, boolean done) {
    Function<List<ObjectNode>, Long> theirs =
        objects ->
            objects.stream()
                .filter(
                    object ->
                        person.marks().contains(object.path("id").asText())
                            || object.path("email").asText().equals(person.email())
                            || person.marks().contains(object.path("customer").asText()))
                .count();
    Stripe stripe = services.stripe();
    List<Long> standing =
        List.of(
            theirs.apply(stripe.live("customer")),
            theirs.apply(stripe.live("card")),
            theirs.apply(stripe.live("subscription")),
            services.mailchimp().members().stream()
                .filter(member -> member.path("email_address").asText().equals(person.email()))
                .count(),
            services.graph().mails().stream().filter(person.email()::equals).count(),
            stripe.charges().stream().filter(person.marks()::contains).count());

    assertThat(standing).as("%s", person).containsOnly(done ? 1L : 0L);
    assertThat(theirs.apply(stripe.all("customer"))).as("%s", person).isLessThanOrEqualTo(1);
    if (person.inUndo() || person.fault() != Fault.REFUSAL) {
      assertThat(done).as("%s", person).isEqualTo(!person.inUndo());
    } else if (!person.call().startsWith("GET")) {
      assertThat(done).as("%s", person).isFalse();
    }
  }

  @Test
  void aCardNumberIsRefusedBeforeAnythingIsStoredOrLogged() {
    world.start();
    Http form = world.admin().with("Content-Type", "application/x-www-form-urlencoded");

    for (String body :
        List.of(
            "email=a%40example.org&paymentMethod=4242+4242+4242+4242",
            "email=a%40example.org&paymentMethod=pm_1&note=4242424242424242")) {
      assertThat(form.post("/api/flows/onboarding", body).body())
          .contains("422", "card number")
          .doesNotContain("4242");
    }
    assertThat(world.admin().get("/api/runs").json().path("runs")).isEmpty();
    assertThat(world.log()).doesNotContain("4242 ", "42424242");
  }
}
