package waybill.durable.queue;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.angus.mail.imap.protocol.BODY;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import waybill.durable.db.Database;
import waybill.durable.db.H2;
import waybill.durable.db.Sql;
import waybill.testing.TestClock;
import waybill.testing.TestDatabase;

/** Every transition of a run and a step, as docs/architecture.md draws them. */
class StateTransitionsTest {
  private static final Payload BODY = Payload.json("{}");
  private static final Duration LEASE = Duration.ofMinutes(1);

  /** Each event is followed by the run's state after it, and by that of each queued step. */
  private static final List<String> STORIES =
      List.of(
          "start = active a:new; claim a = active a:running; done a = done",
          "start = active a:new; claim a = active a:running; retry a = active a:retrying; claim a = active a:running;"
              + " wait a = active a:waiting; claim a = active a:running; hold a = active a:held; person = active a:retrying",
          "start = active a:new; claim a = active a:running; crash a = active a:retrying; cancel = cancelled",
          "start = active a:new; claim a = active a:running; done a b = active b:new; claim b = active b:running; fail b = failed",
          "start-held = active a:held; cancel = cancelled",
          "start-waiting = active a:waiting; deadline = failed",
          // Branches.
          "start = active a:new; claim a = active a:running; done a b c = active b:new c:new; claim b = active b:running c:new;"
              + " done b = active c:new; claim c = active c:running; done c = done",
          "start = active a:new; claim a = active a:running; done a b c = active b:new c:new; claim b = active b:running c:new;"
              + " claim c = active b:running c:running; fail b = failing c:running; done c = failed",
          // A cancel comes too late only if it has cost the run nothing.
          "start = active a:new; claim a = active a:running; cancel = cancel_asked a:running; done a = done",
          "start = active a:new; claim a = active a:running; cancel = cancel_asked a:running; done a b = cancelled",
          "start = active a:new; claim a = active a:running; cancel = cancel_asked a:running; start-run a = cancelled",
          "start = active a:new; claim a = active a:running; done a b c = active b:new c:new; claim b = active b:running c:new;"
              + " cancel = cancelling b:running; done b = cancelled",
          "start = active a:new; claim a = active a:running; done a b c = active b:new c:new; claim b = active b:running c:new;"
              + " claim c = active b:running c:running; cancel = cancel_asked b:running c:running; retry b = cancelling c:running; done c = cancelled",
          // Undos.
          "start-saga = active a:new; cancel = cancelling undo:new; claim undo = cancelling undo:running;"
              + " retry undo = cancelling undo:retrying; claim undo = cancelling undo:running; done undo = cancelled",
          "start-saga = active a:new; cancel = cancelling undo:new; claim undo = cancelling undo:running; keep undo = done",
          "start-saga = active a:new; deadline = failing undo:new; claim undo = failing undo:running; done undo = failed",
          "start-saga = active a:new; deadline = failing undo:new; claim undo = failing undo:running; keep undo = done");

  private final TestClock clock = new TestClock();
  private final Map<String, Claim> claims = new HashMap<>();
  @TempDir Path folder;
  private Store store;
  private long run;

  static List<String> stories() {
    return STORIES;
  }

  @ParameterizedTest
  @MethodSource("stories")
  void eachEventLeadsToItsState(String story) {
    try (Database db =
        Database.open(TestDatabase.isPostgres() ? TestDatabase.postgres() : new H2(folder))) {
      store = Store.on(db, clock);
      for (String event : story.split("; ")) {
        String[] sides = event.split(" = ");
        db.change(sql -> play(sql, List.of(sides[0].split(" "))));
        assertThat(db.read(this::state)).as(event).isEqualTo(sides[1]);
      }
      Optional<KnownRun> started = db.read(sql -> store.starts().find(sql, "other", "own"));
      assertThat(started).as("a cancelled run starts none").isEmpty();
    }
  }

  @Test
  void theDrawingsHaveTheseTransitionsAndNoOthers() throws IOException {
    Set<String> played = new TreeSet<>();
    for (String story : STORIES) {
      Map<String, String> before = Map.of();
      for (String event : story.split("; ")) {
        Map<String, String> after =
            Stream.of(("run:" + event.split(" = ")[1]).split(" "))
                .map(part -> part.split(":"))
                .collect(toMap(part -> part[0], part -> part[1]));
        for (String name :
            Stream.concat(before.keySet().stream(), after.keySet().stream()).toList()) {
          if (!Objects.equals(before.get(name), after.get(name))) {
            played.add(
                before.getOrDefault(name, "[*]") + " --> " + after.getOrDefault(name, "[*]"));
          }
        }
        before = after;
      }
    }

    assertThat(
            Pattern.compile("(?m)^ +([^\\sA-Z]+ --> [^\\sA-Z]+?)(:|$)")
                .matcher(Files.readString(Path.of("docs/architecture.md")))
                .results()
                .map(edge -> edge.group(1)))
        .containsExactlyInAnyOrderElementsOf(played);
  }

  private String state(Sql sql) {
    return Stream.concat(
            sql.list("select state from run where id = ?", row -> row.text("state"), run).stream(),
            sql
                .list(
                    "select name, state from pending where run_id = ?",
                    row -> row.text("name") + ":" + row.text("state"),
                    run)
                .stream()
                .sorted())
        .collect(joining(" "));
  }

  private void play(Sql sql, List<String> words) {
    String step = words.size() > 1 ? words.get(1) : "";
    List<NewStep> next = words.stream().skip(2).map(name -> new NewStep(name, BODY)).toList();
    switch (words.get(0)) {
      case "start" -> run = start(sql, "k", NewStep.Start.AT_ONCE, null);
      case "start-saga" -> run = start(sql, "k", NewStep.Start.AT_ONCE, new Undo("undo", ""));
      case "start-held" -> run = start(sql, "k", new NewStep.Start.Held("too large"), null);
      case "start-waiting" ->
          run =
              start(
                  sql,
                  "k",
                  new NewStep.Start.AtEndOf(start(sql, "watched", NewStep.Start.AT_ONCE, null)),
                  null);
      case "claim" ->
          claims.put(
              step,
              store
                  .claims()
                  .claimSoon(sql, List.of(new StepClaimer.Demand(step, 1, LEASE, null)))
                  .get()
                  .get(0)
                  .claims()
                  .get(0));
      case "crash" -> store.leases().recover(sql, StepLeases.Abandoned.of(claims.get(step)));
      case "person" -> new ManualRetries(store).retry(sql, run);
      case "cancel" -> store.runs().cancel(sql, run, "cancelled");
      case "deadline" -> store.runs().fail(sql, run, "too late");
      default -> end(sql, claims.get(step), outcome(words.get(0), next));
    }
  }

  private AttemptOutcome outcome(String word, List<NewStep> next) {
    return switch (word) {
      case "done" -> Outcomes.done(next, List.of(), BODY);
      case "start-run" ->
          Outcomes.done(
              next,
              List.of(new NewRun(RunOrigin.of("own", clock.instant()), new NewStep("other", BODY))),
              BODY);
      case "retry" -> new AttemptOutcome.Retry(clock.instant(), null, "down", false);
      case "wait" -> AttemptOutcome.Wait.until(clock.instant());
      case "hold" -> new AttemptOutcome.Held("look");
      case "fail" -> new AttemptOutcome.Failed("refused");
      case "keep" -> new AttemptOutcome.Kept(BODY);
      default -> throw new IllegalArgumentException(word);
    };
  }

  private long start(Sql sql, String key, NewStep.Start start, Undo undo) {
    return store
        .starts()
        .start(
            sql,
            "flow",
            RunOrigin.of(key, clock.instant()),
            List.of(new NewStep("a", BODY, start, undo)))
        .id();
  }

  private void end(Sql sql, Claim claim, AttemptOutcome outcome) {
    store
        .queue()
        .write(sql, List.of(new Ending(claim, AttemptReport.of(outcome, clock.instant(), null))));
  }
}
