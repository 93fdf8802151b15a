package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.connect.destination.CallShape;
import waybill.data.text.MimeParser;
import waybill.durable.dispatch.SecretRedactor;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.history.ActivityEntry;
import waybill.durable.history.History;
import waybill.durable.history.RunSearch;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.RunRestarter;
import waybill.durable.queue.SentSignals;
import waybill.durable.queue.Store;
import waybill.operate.api.ApiServices;
import waybill.operate.api.RunActions;
import waybill.operate.approval.ApprovalRequests;

/**
 * A run, with the runs that it started, written as a test file: what came in, what was answered,
 * and what it did.
 */
final class SavedCase {
  private static final int MOST_RUNS = 200;
  private static final int MOST_ATTEMPTS = 1000;
  private static final int LARGEST_INPUT = 1 << 20;
  private static final Set<String> REPLY_HEADERS =
      Set.of("location", "operation-location", "link", "retry-after");

  private final ApiServices api;
  private final List<ObjectNode> setUp;
  private final Store store;
  private final ProcessStatus process;
  private final History.Run run;
  private final SecretRedactor redaction;
  private final Map<String, String> settings;
  private final ArrayNode replies = Json.array();
  private final ArrayNode calls = Json.array();
  private final ArrayNode mails = Json.array();
  private final SortedMap<Instant, List<ObjectNode>> events = new TreeMap<>();

  SavedCase(ApiServices api, ProcessStatus process, History.Run run, List<ObjectNode> setUp) {
    this.setUp = setUp;
    this.api = api;
    this.store = api.store();
    this.process = process;
    this.run = run;
    this.redaction = api.dispatcher().redactionFor(run.id());
    this.settings = new TreeMap<>(process.caseSettings());
  }

  String yaml() {
    RunRestarter restarts = new RunRestarter(store);
    boolean corrected = store.db().read(sql -> restarts.isCorrected(sql, run.id()));
    RunRestarter.Input input =
        store
            .db()
            .read(sql -> restarts.findInput(sql, run.id(), corrected))
            .filter(any -> !store.flows().has(run.flow(), FlowTraits.Trait.HOUSEKEEPING))
            .orElseThrow(
                () ->
                    new HttpProblem(
                        404,
                        "This run cannot become a case: it is Waybill's own, or its input is no longer stored."));
    if (input.size() > LARGEST_INPUT) {
      throw new HttpProblem(
          413, "This run's input is larger than 1 MB. Download it, and name its file in a case.");
    }
    List<History.Run> family = family();
    family.forEach(each -> addHistory(each, input.stepId()));
    ObjectNode saved =
        Json.object()
            .put("name", RunList.name(run))
            .put("at", run.origin().receivedAt().toString());
    saved.set("replies", replies);
    saved.set(
        "steps", steps(store.db().read(sql -> store.steps().payload(sql, input.stepId())), family));
    ObjectNode expect = saved.putObject("expect");
    expect.set("calls", calls);
    expect.set("mails", mails);
    expect
        .putArray("runs")
        .addAll(
            family.stream()
                .map(each -> Json.object().put("flow", each.flow()).put("state", each.state()))
                .toList());
    ObjectNode file =
        Json.object()
            .put("zone", ZoneId.systemDefault().getId())
            .set("settings", Json.of(settings));
    file.putArray("cases").add(saved);
    return "# Saved from run "
        + run.id()
        + ". Its secrets are ***, but people's names and addresses are as they were.\n"
        + new Dump(
                DumpSettings.builder()
                    .setDefaultFlowStyle(FlowStyle.BLOCK)
                    .setSplitLines(false)
                    .build())
            .dumpToString(Json.plain(file));
  }

  /** The run, and all that it has started in turn, oldest first. */
  private List<History.Run> family() {
    List<History.Run> family = new ArrayList<>(List.of(run));
    for (int at = 0; at < family.size(); at++) {
      RunSearch started =
          new RunSearch(
              null,
              null,
              null,
              null,
              null,
              null,
              family.get(at).id(),
              null,
              null,
              store.flows().with(FlowTraits.Trait.HOUSEKEEPING));
      family.addAll(store.db().read(sql -> started.page(sql, Long.MAX_VALUE, MOST_RUNS)).runs());
      if (family.size() > MOST_RUNS) {
        throw new HttpProblem(
            413,
            "This run has started more than " + MOST_RUNS + " runs. Save one of those instead.");
      }
    }
    family.sort(Comparator.comparing(History.Run::id));
    return family;
  }

  /**
   * What came before a correction is left out, and so is a call that only repeats the last one with
   * the same answer.
   */
  private void addHistory(History.Run member, long firstStep) {
    List<History.Try> attempts =
        store
            .db()
            .read(sql -> History.attempts(sql, member.id(), Long.MAX_VALUE, MOST_ATTEMPTS))
            .stream()
            .filter(attempt -> attempt.stepId() >= firstStep)
            .sorted(Comparator.comparing(History.Try::stepId).thenComparing(History.Try::id))
            .toList();
    List<Object> last = List.of();
    for (History.Try attempt : attempts) {
      for (JsonNode call : Json.parse(attempt.calls())) {
        JsonNode request = call.path("request");
        List<Object> told =
            List.of(
                attempt.stepId(), request, call.at("/response/status"), call.at("/response/body"));
        if (request.has("messageId") && !call.has("error")) {
          mails
              .addObject()
              .put("to", request.path("to").asText())
              .put("subject", request.path("subject").asText());
        } else if (call.has("response")
            && !(told.equals(last) && call.at("/response/status").asInt() > 201)) {
          addCall(call.path("destination").asText(), request, call.path("response"));
        }
        last = told;
      }
    }
    store.db().read(sql -> new ApprovalRequests(store).ofRun(sql, member.id(), MOST_RUNS)).stream()
        .filter(ask -> ask.decidedAt() != null)
        .forEach(
            ask ->
                happened(
                    ask.decidedAt(),
                    "decide",
                    Json.object().put("decision", ask.state()).put("comment", ask.comment())));
    store
        .db()
        .read(sql -> SentSignals.fromCallers(sql, member.id()))
        .forEach(
            signal ->
                happened(
                    signal.at(),
                    "signal",
                    Json.object().put("key", signal.key()).set("body", body(signal.body()))));
    store.db().read(sql -> ActivityEntry.ofRun(sql, member.id())).stream()
        .filter(done -> done.what().equals(RunActions.Action.CANCEL.done()))
        .forEach(cancel -> happened(cancel.at(), "cancel", TextNode.valueOf(member.flow())));
  }

  private void happened(@Nullable Instant time, String kind, JsonNode detail) {
    events
        .computeIfAbsent(requireNonNull(time), any -> new ArrayList<>())
        .add(Json.object().set(kind, detail));
  }

  /** The destination gets a made-up URL, and links in its replies follow suit. */
  private void addCall(String to, JsonNode request, JsonNode response) {
    String standIn = "https://" + to + ".test";
    String base = process.destinations().baseOf(to).orElse(standIn);
    settings.put("waybill." + to + ".url", standIn);
    Map<String, String> headers =
        request
            .path("headers")
            .propertyStream()
            .collect(toMap(Map.Entry::getKey, header -> header.getValue().asText()));
    ObjectNode shape =
        CallShape.of(
            to,
            base,
            request.path("method").asText(),
            request.path("url").asText(),
            headers,
            request.path("body").asText().getBytes(UTF_8));
    shape.remove("headers");
    if (request.has("cut")) {
      shape.remove("body");
    }
    calls.add(
        shape.put("path", shape.path("path").asText().replaceFirst("^https?://[^/]*.*", "*")));
    ObjectNode reply =
        replies
            .addObject()
            .put("to", to)
            .put("method", shape.path("method").asText())
            .put("path", shape.path("path").asText())
            .put("times", 1)
            .put("status", response.path("status").asInt());
    ObjectNode kept = reply.putObject("headers");
    response
        .path("headers")
        .propertyStream()
        .filter(
            header ->
                REPLY_HEADERS.contains(header.getKey().toLowerCase(Locale.ROOT))
                    || header.getKey().matches("(?i).*(error|retry).*"))
        .forEach(
            header -> kept.put(header.getKey(), header.getValue().asText().replace(base, standIn)));
    reply.set(
        "body",
        CallShape.body(
            response.path("body").asText().replace(base, standIn).getBytes(UTF_8), null));
  }

  private ArrayNode steps(Payload input, List<History.Run> family) {
    ArrayNode steps = Json.array();
    steps.addAll(setUp);
    steps.add(arrival(input));
    Instant reached = run.createdAt();
    for (Map.Entry<Instant, List<ObjectNode>> event : events.entrySet()) {
      addWait(steps, Duration.between(reached, event.getKey()));
      steps.addAll(event.getValue());
      reached = Collections.max(List.of(reached, event.getKey()));
    }
    if (family.stream().allMatch(each -> each.endedAt() != null || each.state().equals("held"))) {
      Instant end =
          family.stream()
              .map(each -> requireNonNullElse(each.endedAt(), store.now()))
              .max(Comparator.naturalOrder())
              .orElseThrow();
      addWait(steps, Duration.between(reached, end).plusHours(1));
    } else if (family.stream()
        .noneMatch(
            each ->
                each.endedAt() == null
                    && each.cause() != null)) { // one that is failing would make ever more calls
      addWait(steps, Duration.between(reached, store.now()));
    }
    return steps;
  }

  private static void addWait(ArrayNode steps, Duration time) {
    if (!time.isNegative()) {
      steps
          .addObject()
          .put(
              "wait", time.toHours() < 2 ? time.toSeconds() + 1 + "s" : time.toMinutes() + 1 + "m");
    }
  }

  private ObjectNode arrival(Payload input) {
    ObjectNode step = Json.object();
    RunOrigin origin = run.origin();
    boolean started = store.db().read(sql -> History.startedBy(sql, run.id())).isPresent();
    String ownKey = "api:" + store.names().firstOf(run.flow()) + ":" + origin.caller() + ":";
    if (MimeParser.TYPE.equals(input.contentType()) && !started) {
      step.putObject("mail")
          .put("raw", hidden(new String(input.body(), UTF_8)).replace("\r\n", "\n"));
    } else if (origin.key().startsWith(ownKey)
        || api.dispatcher().step(run.flow()).map(StepOptions::check).isPresent()) {
      step.putObject("request")
          .put("flow", run.flow())
          .put("caller", origin.caller())
          .put(
              "key",
              origin.key().startsWith(ownKey) ? origin.key().substring(ownKey.length()) : null)
          .set("body", body(input));
    } else {
      ObjectNode variables = (ObjectNode) Json.parse(hidden(input.variables()));
      variables.putIfAbsent("sender", Json.of(origin.sender()));
      variables.putIfAbsent("subject", Json.of(origin.subject()));
      step.putObject("start")
          .put("flow", run.flow())
          .put("key", origin.key())
          .<ObjectNode>set("body", body(input))
          .set("variables", variables);
    }
    return step;
  }

  private JsonNode body(Payload payload) {
    return CallShape.body(hidden(new String(payload.body(), UTF_8)).getBytes(UTF_8), null);
  }

  private String hidden(String text) {
    return RunTimeline.withoutSecrets(text, redaction);
  }
}
