package waybill.app.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.base.settings.LikelyWord;
import waybill.base.settings.Misconfigured;
import waybill.connect.destination.CallShape;
import waybill.connect.destination.Reply;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.history.History;
import waybill.durable.pacing.Gate;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.ManualRetries;
import waybill.durable.queue.Payload;
import waybill.durable.queue.PendingStep;
import waybill.durable.queue.Store;
import waybill.durable.queue.UnknownCall;

/** Plays one case: once to compare it with what it expects, and again for each fault. */
final class CasePlayer {
  /** A Monday morning. */
  private static final Instant USUAL_START = Instant.parse("2026-01-05T09:00:00Z");

  /** After each step, the time in which a run gets over a fault. */
  private static final Duration RECOVERY = Duration.ofMinutes(2);

  private static final Duration AFTERWARDS = Duration.ofHours(1);
  private static final int MOST_REPORTED = 5;

  private final CaseBench bench;
  private final TimeStepper stage;
  private final StandIns outside;
  private final Path file;
  private final CaseEntry testCase;

  CasePlayer(CaseBench bench, Path file, CaseEntry testCase) {
    this.bench = bench;
    this.stage = bench.stage();
    this.outside = bench.outside();
    this.file = file;
    this.testCase = testCase;
  }

  /** Returns what differs from the case's {@code expect}. */
  List<String> check() {
    JsonNode expected = testCase.json().path("expect");
    if (expected.isEmpty()) {
      throw new Misconfigured("the case expects nothing, so it could never fail.");
    }
    new CaseEntry(expected, "the expect of a case").only("calls", "mails", "alerts", "runs");
    play(null, 0, () -> true, () -> {});
    List<String> differences = new ArrayList<>(Expectation.differences("", expected, happened()));
    if (!differences.isEmpty()) {
      stage.runs().stream()
          .filter(run -> run.cause() != null)
          .limit(MOST_REPORTED)
          .forEach(
              run ->
                  differences.add(
                      "The run of " + run.flow() + " is " + run.state() + ": " + run.cause()));
    }
    return differences;
  }

  /**
   * What the faults have led to.
   *
   * @param asked after how many of them a person had to say whether a call had arrived
   */
  record Crashes(int faults, int asked, List<String> differences) {}

  /**
   * Plays the case with each kind of fault at each call and mail, and compares each play with an
   * undisturbed one.
   */
  Crashes crash() {
    AtomicInteger asked = new AtomicInteger();
    CaseEffects undisturbed = playAndRecover(null, 0, asked);
    long calls = outside.arrivals().stream().filter(each -> !each.isAlert()).count();
    List<String> differences = new ArrayList<>(undisturbed.sharedKeys());
    int faults = 0;
    for (int call = 1; call <= calls && differences.size() < MOST_REPORTED; call++) {
      for (StandIns.Fault fault : StandIns.Fault.values()) {
        List<String> found;
        try {
          found = playAndRecover(fault, call, asked).differencesFrom(undisturbed);
        } catch (Misconfigured e) {
          found = List.of(String.valueOf(e.getMessage()).replaceFirst("\\.$", ""));
        }
        found.forEach(
            difference ->
                differences.add("After " + outside.describeFault() + ", " + difference + "."));
        faults++;
      }
    }
    return new Crashes(faults, asked.get(), differences);
  }

  private CaseEffects playAndRecover(
      StandIns.@Nullable Fault fault, int call, AtomicInteger asked) {
    BooleanSupplier asAPerson =
        () -> {
          asked.addAndGet(answerQuestions());
          return true;
        };
    play(fault, call, asAPerson, () -> stage.pass(RECOVERY, List.of(), asAPerson));
    stage.pass(AFTERWARDS, List.of(), asAPerson);
    return CaseEffects.of(outside.arrivals(), stage.runs());
  }

  private void play(
      StandIns.@Nullable Fault fault, int call, BooleanSupplier person, Runnable afterEachStep) {
    List<ScriptedReply> replies =
        testCase.list("replies", "a reply").stream().map(ScriptedReply::new).toList();
    List<String> destinations = stage.waybill().gates().gates().stream().map(Gate::name).toList();
    replies.stream()
        .map(ScriptedReply::to)
        .filter(to -> !destinations.contains(to))
        .findAny()
        .ifPresent(
            to -> {
              throw new Misconfigured(
                  "no route calls the destination "
                      + to
                      + "."
                      + LikelyWord.question(to, destinations));
            });
    List<CaseEntry> steps = testCase.list("steps", "a step");
    if (steps.isEmpty()) {
      throw new Misconfigured("the case has no steps.");
    }
    bench.reset(
        testCase
            .parsed(
                "at",
                "a time such as 2026-01-05T09:00:00Z",
                text -> OffsetDateTime.parse(text).toInstant())
            .orElse(USUAL_START),
        steps);
    outside.begin(stage.store(), replies, fault, call);
    List<StepOptions> ticking = bench.ticking(testCase);
    // A run that waits for a person blocks its schedule, so the answer cannot wait for a step's
    // end.
    CaseSteps player =
        new CaseSteps(
            stage,
            file,
            time -> stage.pass(time, ticking, ticking.isEmpty() ? () -> true : person));
    for (CaseEntry step : steps) {
      player.play(step);
      afterEachStep.run();
    }
  }

  /**
   * Where Waybill asks whether the struck call has arrived, this gives the true answer. Returns how
   * often it did.
   */
  private int answerQuestions() {
    Store store = stage.store();
    Optional<Reply> lost = outside.lostAnswer();
    JournalEntry.Decision decision =
        lost.isPresent() ? JournalEntry.Decision.ARRIVED : JournalEntry.Decision.SEND_AGAIN;
    byte[] reply = lost.map(Reply::text).orElse("").getBytes(UTF_8);
    int answered =
        store
            .db()
            .write(
                sql ->
                    PendingStep.heldRuns(sql).stream()
                        .mapToInt(
                            run ->
                                (int)
                                    UnknownCall.of(sql, run).stream()
                                        .filter(
                                            call ->
                                                new ManualRetries(store)
                                                    .decide(sql, run, call.id(), decision, reply))
                                        .count())
                        .sum());
    if (answered > 0) {
      stage.settle();
    }
    return answered;
  }

  private ObjectNode happened() {
    ObjectNode happened = Json.object();
    ArrayNode calls = happened.putArray("calls");
    ArrayNode mails = happened.putArray("mails");
    List<String> alerts = new ArrayList<>();
    for (StandIns.Arrival arrival : outside.arrivals()) {
      ObjectNode shape = arrival.sent().shape();
      if (!arrival.isAlert()) {
        (arrival.answer() == null ? mails : calls).add(shape);
      } else {
        alerts.add(
            arrival.answer() == null
                ? shape.path("subject").asText() + "\n" + shape.path("text").asText()
                : Json.text(shape));
      }
    }
    happened
        .put("alerts", String.join("\n", alerts))
        .putArray("runs")
        .addAll(stage.runs().stream().map(this::shape).toList());
    return happened;
  }

  private ObjectNode shape(History.Run run) {
    Optional<Payload> result = stage.store().db().read(sql -> History.result(sql, run.id()));
    return Json.object()
        .put("flow", run.flow())
        .put("state", run.state())
        .put("key", run.origin().key())
        .put("title", run.title())
        .put("outcome", run.outcome())
        .put("cause", run.cause())
        .set("result", result.map(body -> CallShape.body(body.body(), null)).orElse(null));
  }
}
