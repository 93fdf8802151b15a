package waybill.operate.console;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.base.settings.Secrets;
import waybill.connect.callback.Callback;
import waybill.connect.destination.CallText;
import waybill.data.text.MailView;
import waybill.durable.dispatch.SecretRedactor;
import waybill.durable.history.History;
import waybill.durable.queue.Payload;
import waybill.durable.queue.Store;
import waybill.operate.api.ApiServices;

/** A run's steps as its page shows them: each with its input, its calls and its output. */
final class RunTimeline {
  static final int MOST_STEPS = 200;
  private static final int LONGEST_TEXT = 4000;
  private static final int LARGEST_SHOWN = 64 << 10;
  private static final int MOST_OUTPUTS = 3;
  private static final Pattern APPROVAL_LINK = Pattern.compile("(?<=/approve/)[\\w-]{43}");

  private final Store store;
  private final RunSituation.Facts facts;
  private final SecretRedactor redaction;
  private final ConsoleRequest visit;
  private final Map<Long, ObjectNode> inputs = new HashMap<>();
  private final List<History.Step> shown;
  private final Map<Long, String> endings;

  RunTimeline(ApiServices api, RunSituation.Facts facts, ConsoleRequest visit) {
    this.store = api.store();
    this.facts = facts;
    this.redaction = api.dispatcher().redactionFor(facts.run().id());
    this.visit = visit;
    this.endings = store.db().read(sql -> History.endings(sql, facts.run().id()));
    // If there are too many steps, prefer those in trouble, then unfinished ones, then the newest.
    this.shown =
        facts.steps().stream()
            .sorted(
                Comparator.comparing((History.Step step) -> step.cause() == null)
                    .thenComparing(step -> step.state().equals("ended"))
                    .thenComparing(step -> -step.id()))
            .limit(MOST_STEPS)
            .sorted(Comparator.comparing(History.Step::id))
            .toList();
  }

  /**
   * Returns one mark for each step name. Where steps share a name, an unfinished step wins over an
   * ended one, then a step in trouble, then the newest.
   */
  Map<String, FlowDrawing.Mark> marks() {
    Map<String, FlowDrawing.Mark> marks = new HashMap<>();
    shown.stream()
        .sorted(
            Comparator.comparing((History.Step step) -> !step.state().equals("ended"))
                .thenComparing(step -> step.cause() != null))
        .forEach(
            step -> marks.put(step.name(), new FlowDrawing.Mark(state(step), "step-" + step.id())));
    return marks;
  }

  ArrayNode steps() {
    ArrayNode steps = Json.array();
    for (History.Step step : shown) {
      ObjectNode entry =
          steps
              .addObject()
              .put("id", step.id())
              .put("name", step.name())
              .put("state", state(step))
              .put("due", visit.time(step.dueAt()));
      entry.set("input", input(step));
      entry.putArray("attempts").addAll(attemptsOf(step).map(this::attempt).toList());
      addOutputs(step, entry);
    }
    return steps;
  }

  private Stream<History.Try> attemptsOf(History.Step step) {
    return facts.attempts().stream().filter(attempt -> attempt.stepId() == step.id());
  }

  /**
   * The state to show. An ended step with no recorded ending was dropped by a cancel, a failure or
   * a correction.
   */
  private String state(History.Step step) {
    if (!step.state().equals("ended")) {
      return step.state().equals("new") ? "waiting" : step.state();
    }
    return endings.getOrDefault(step.id(), "dropped");
  }

  /**
   * Adds the step's outputs, which are the inputs of the steps that it handed off to. The last step
   * of a run that is done also gets the run's result.
   */
  private void addOutputs(History.Step step, ObjectNode entry) {
    List<History.Step> next =
        facts.steps().stream().filter(other -> other.handedOffBy() == step.id()).toList();
    ArrayNode outputs =
        entry.put("moreOutputs", Math.max(0, next.size() - MOST_OUTPUTS)).putArray("outputs");
    next.stream()
        .limit(MOST_OUTPUTS)
        .forEach(
            other ->
                outputs.add(
                    input(other).deepCopy().put("label", "Output, handed to " + other.name())));
    if (facts.run().state().equals("done")
        && facts.attempts().stream()
            .findFirst()
            .filter(last -> last.stepId() == step.id())
            .isPresent()) {
      store
          .db()
          .read(sql -> History.result(sql, facts.run().id()))
          .ifPresent(
              result ->
                  outputs
                      .addObject()
                      .put("label", "Output, the result of the run")
                      .put("body", body(result))
                      .put("variables", ""));
    }
  }

  private ObjectNode input(History.Step step) {
    return inputs.computeIfAbsent(
        step.id(),
        id -> {
          ObjectNode input = Json.object().put("label", "Input").put("variables", "");
          if (facts.run().flow().equals(Callback.FLOW)) {
            return input.put("body", "(a secret URL)");
          }
          Optional<Payload> payload =
              step.size() > LARGEST_SHOWN
                  ? Optional.empty()
                  : store.db().read(sql -> store.steps().find(sql, id));
          payload
              .map(Payload::variables)
              .filter(variables -> !variables.equals("{}"))
              .ifPresent(variables -> input.put("variables", text(variables)));
          return input.put(
              "body",
              payload
                  .map(this::body)
                  .orElse("(" + (step.size() >> 10) + " KB, which is too large to show here)"));
        });
  }

  private String body(Payload payload) {
    String text = MailView.textOf(payload);
    return text.isEmpty()
        ? "(no body)"
        : text.indexOf('\0') >= 0
            ? "(" + Plural.of(payload.body().length, "byte") + " that are no text)"
            : text(text);
  }

  /**
   * Formats stored text for the page. Secrets are hidden before the text is cut, because a secret
   * that is cut in two would not be recognised.
   */
  private String text(String stored) {
    String hidden = withoutSecrets(stored, redaction);
    JsonNode json = Json.parseOrMissing(hidden);
    String text = json.isContainerNode() ? json.toPrettyString() : hidden;
    return text.length() > LONGEST_TEXT ? text.substring(0, LONGEST_TEXT) + " [cut]" : text;
  }

  private ObjectNode attempt(History.Try attempt) {
    ObjectNode view =
        Json.object()
            .put("id", attempt.id())
            .put("number", attempt.number())
            .put("at", visit.time(attempt.startedAt()))
            .put("outcome", attempt.outcome())
            .put("cause", attempt.cause());
    ArrayNode calls = view.putArray("calls");
    Json.parse(attempt.calls())
        .forEach(
            call ->
                calls
                    .addObject()
                    .put("request", CallText.request(call))
                    .put("response", CallText.response(call)));
    return view;
  }

  static String withoutSecrets(String stored, SecretRedactor redaction) {
    return APPROVAL_LINK.matcher(redaction.inBody(stored)).replaceAll(Secrets.HIDDEN);
  }
}
