package waybill.promise;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import waybill.connect.webhook.WebhookRequest;
import waybill.durable.db.DatabaseException;
import waybill.durable.history.History;
import waybill.durable.history.RunSearch;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.UnknownCall;
import waybill.testing.Ci;
import waybill.testing.InProcess;
import waybill.testing.Signatures;

/**
 * The promise and the values that are sent, for random routes under waits, errors, lost replies,
 * crashes, cancels and edits. {@code -Droutes=10000} tries more, and {@code -Dseed} others.
 */
class RandomRoutesTest {
  private static final int AT_ONCE = Ci.size(50, 20);
  private static final int FAULTY_ROUNDS = 14;
  private static final int MOST_ROUNDS = 400;
  private static final Pattern EFFECT = Pattern.compile("/(f\\d+_[^\\s?]+)\\S* at ");

  @AutoClose private final InProcess world = new InProcess();
  private final Map<String, RandomFlow> flows = new TreeMap<>();
  private final Map<String, Long> runs = new ConcurrentHashMap<>();
  private final Set<String> happened = new TreeSet<>();
  private CountingService service;
  private String alerts = "";

  static LongStream seeds() {
    long first = Long.getLong("seed", 0);
    return LongStream.range(0, Integer.getInteger("routes", Ci.size(100, AT_ONCE)) / AT_ONCE)
        .map(batch -> first + batch * AT_ONCE);
  }

  @ParameterizedTest(name = "flows from {0}")
  @MethodSource("seeds")
  void nothingHappensTwiceAndNothingIsLostInSilence(long seed) throws IOException {
    start(seed);
    Random random = new Random(seed);
    for (int round = 0; round < FAULTY_ROUNDS; round++) {
      if (round == 2 || round == 6) {
        LongStream.range(seed, seed + AT_ONCE)
            .filter(flow -> random.nextInt(4) == 0)
            .forEach(flow -> write(flow, true));
        world.restart();
      }
      world.cancel(runs.get("f" + (seed + random.nextInt(AT_ONCE))));
      playRound();
    }
    service.calmDown();
    for (int round = 0;
        round < MOST_ROUNDS
            && (world.count("collected_item") > 0
                || !unfinished().allMatch(run -> isBroken(run) && wasReported(run)));
        round++) {
      playRound();
    }

    service
        .made()
        .forEach(
            (effect, times) ->
                assertThat(times).as(() -> effect + story(effect.replaceFirst("_.*", ""))).isOne());
    assertThat(unfinished())
        .as("runs that are stuck, or that nobody was told of")
        .allMatch(run -> isBroken(run) && wasReported(run));
    playRound();
    flows.values().forEach(this::check);
    assertThat(happened)
        .as("what the faults led to")
        .contains("done", "cancelled", "crash", "values", "ARRIVED", "SEND_AGAIN");
  }

  private void start(long seed) throws IOException {
    service = world.own(new CountingService(seed, world, 4, flow -> world.cancel(runs.get(flow))));
    world.unset("imap.");
    world.unset("flowfinity.");
    world.set("admin.password", "for the API", "alert.interval", "1m", "retry.max-delay", "1m");
    world.set("plain.url", service.url(), "slow.url", service.url(), "slow.rate-limit", "25/1m");
    world.set("keyed.url", service.url(), "keyed.idempotency-header", "Idempotency-Key");
    world.set("field.url", service.url(), "field.idempotency-field", "key");
    world.withInstantRedelivery();
    LongStream.range(seed, seed + AT_ONCE).forEach(flow -> write(flow, false));
    synchronized (service) { // it answers no call before every run is known
      world.start();
      flows.values().forEach(flow -> runs.put(flow.name, begin(flow)));
    }
  }

  private long begin(RandomFlow flow) {
    if (flow.trigger.startsWith("every")) {
      eventually(() -> assertThat(world.runs(flow.name)).isNotEmpty());
      return world.runs(flow.name).get(0).id();
    }
    return flow.trigger.isEmpty()
        ? world.submit(flow.name, "{}", "run-" + flow.name)
        : deliver(flow);
  }

  private long deliver(RandomFlow flow) {
    return world
        .waybill()
        .api()
        .hooks()
        .accept(
            flow.name,
            new WebhookRequest(
                Map.of("x-signature", Signatures.hex("secret", flow.name)),
                flow.name.getBytes(UTF_8),
                Map.of(),
                ""))
        .join()
        .run();
  }

  private void write(long seed, boolean edited) {
    RandomFlow flow = new RandomFlow(seed, edited, service.url());
    flows.put(flow.name, flow);
    world.set("webhooks." + flow.name + ".secret", "secret");
    world.route(flow.name + ".camel.yaml", flow.yaml());
  }

  /** Lets a minute pass. Then the operator deals with the runs that an alert has named. */
  private void playRound() {
    try {
      world.advance(Duration.ofMinutes(1));
      alerts = world.alertText();
      unfinished()
          .filter(run -> run.state().equals("held") && wasReported(run))
          .forEach(this::mend);
      world.settle();
    } catch (DatabaseException e) {
      assertThat(world.hasCrashed()).as("%s", e).isTrue();
    }
    if (world.hasCrashed()) {
      happened.add("crash");
      world.restart();
      playRound();
    }
  }

  private void mend(History.Run run) {
    List<UnknownCall> calls = world.unknownCalls(run.id());
    if (calls.isEmpty()) {
      if (!isBroken(run)) {
        assertThat(run.cause()).as("%s", run).containsAnyOf("was edited", "the job failed");
      }
      if (run.cause().contains("was edited")) {
        world.retry(run.id());
      }
      return;
    }
    Matcher effect = EFFECT.matcher(calls.get(0).description());
    if (effect.find()) {
      JournalEntry.Decision truth =
          service.made().containsKey(effect.group(1))
              ? JournalEntry.Decision.ARRIVED
              : JournalEntry.Decision.SEND_AGAIN;
      happened.add(truth.name());
      world.decide(run.id(), truth, "");
    } else {
      world.cancel(run.id()); // the operator cannot tell which effect it is
    }
  }

  private Stream<History.Run> all() {
    return world
        .store()
        .db()
        .read(sql -> RunSearch.of(null, null).page(sql, Long.MAX_VALUE, 100_000))
        .runs()
        .stream()
        .filter(run -> !run.flow().equals("alert"));
  }

  private Stream<History.Run> unfinished() {
    return all().filter(run -> run.endedAt() == null);
  }

  private boolean isBroken(History.Run run) {
    return service.isBrokenFor(run.flow().replaceFirst("s.*", ""))
        && run.cause() != null
        && run.cause().contains("400");
  }

  private boolean wasReported(History.Run run) {
    return alerts.contains("\n" + run.origin().label() + ": ");
  }

  private void check(RandomFlow flow) {
    History.Run run = world.run(runs.get(flow.name));
    happened.add(run.state());
    Set<String> standing = service.standing();
    if (flow.trigger.startsWith("webhook")) {
      deliver(flow);
    }
    assertThat(world.runs(flow.name))
        .singleElement()
        .satisfies(
            only ->
                assertThat(only.cause()).as(() -> story(flow.name)).isNotEqualTo("the wrong way"));
    List<String> order = List.copyOf(service.made().keySet());
    flow.after.forEach(
        (effect, earlier) -> {
          if (order.contains(effect)) {
            assertThat(order.subList(0, order.indexOf(effect)))
                .as(() -> effect + story(flow.name))
                .containsAll(earlier);
          }
        });
    assertThat(service.made().keySet())
        .filteredOn(effect -> effect.startsWith(flow.name + "_") && !effect.contains("added"))
        .as(() -> story(flow.name))
        .allMatch(
            effect -> flow.effects.contains(effect) || flow.effectsOfOwnRuns.contains(effect));
    service.values().entrySet().stream()
        .filter(posted -> posted.getKey().startsWith(flow.name + "_"))
        .forEach(
            posted -> {
              happened.add("values");
              assertThat(posted.getValue())
                  .as(() -> posted.getKey() + story(flow.name))
                  .isEqualTo(flow.values.get(posted.getKey()));
            });
    if (run.state().equals("done")) {
      assertThat(flow.effects).as(() -> story(flow.name)).allMatch(standing::contains);
      if (all()
          .filter(own -> flow.ownFlows.contains(own.flow()))
          .allMatch(own -> own.state().equals("done"))) {
        assertThat(flow.effectsOfOwnRuns).as(() -> story(flow.name)).allMatch(standing::contains);
      }
    } else if (run.endedAt() != null && flow.isSaga) {
      assertThat(flow.effects).as(() -> story(flow.name)).noneMatch(standing::contains);
    }
    assertThat(!run.state().equals("failed") || wasReported(run))
        .as("%s was reported", run)
        .isTrue();
  }

  /** For a failure's message: the flow's routes, and what its runs and the service did. */
  private String story(String flow) {
    Stream<String> attempts =
        all()
            .filter(run -> run.flow().matches(flow + "(s.*)?"))
            .flatMap(run -> world.attempts(run.id()).stream())
            .sorted(Comparator.comparing(History.Try::id))
            .map(
                attempt ->
                    "%d/%d %s: %s"
                        .formatted(
                            attempt.stepId(),
                            attempt.number(),
                            attempt.outcome(),
                            attempt.cause()));
    return Stream.of(
            Stream.of("", flows.get(flow).yaml().replaceAll("\\s+", " ")),
            attempts,
            service.log(flow))
        .flatMap(lines -> lines)
        .collect(joining("\n"));
  }
}
