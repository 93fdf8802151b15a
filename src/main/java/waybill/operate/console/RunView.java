package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import waybill.base.Json;
import waybill.connect.callback.Callback;
import waybill.data.text.MailView;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.history.ActivityEntry;
import waybill.durable.history.History;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunRestarter;
import waybill.durable.queue.Store;
import waybill.durable.queue.UnknownCall;
import waybill.operate.api.ApiServices;
import waybill.operate.api.RunActions;
import waybill.operate.api.RunJson;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.ApprovalRequests;

/** All that a run's page shows. */
@Singleton
final class RunView {
  private static final int MOST_ATTEMPTS = 300;
  private static final int MOST_ASKS = 20;

  private final ApiServices api;
  private final Store store;
  private final RunActions actions;
  private final ProcessStatus process;
  private final ConsoleRequest visit;

  RunView(ApiServices api, RunActions actions, ProcessStatus process, ConsoleRequest visit) {
    this.api = api;
    this.store = api.store();
    this.actions = actions;
    this.process = process;
    this.visit = visit;
  }

  /**
   * Finds the input that the run was accepted with or, with {@code newest}, its latest correction.
   * A callback's input is never returned, because it holds a secret URL.
   */
  Optional<RunRestarter.Input> input(History.Run run, boolean newest) {
    return run.flow().equals(Callback.FLOW)
        ? Optional.empty()
        : store.db().read(sql -> new RunRestarter(store).findInput(sql, run.id(), newest));
  }

  ObjectNode of(History.Run run) {
    long id = run.id();
    List<UnknownCall> unknown = store.db().read(sql -> UnknownCall.of(sql, id));
    List<ApprovalRequest> asks =
        store.db().read(sql -> new ApprovalRequests(store).ofRun(sql, id, MOST_ASKS));
    boolean restartable =
        !run.flow().equals(Callback.FLOW)
            && store.db().read(sql -> new RunRestarter(store).whyNot(sql, id)).isEmpty();
    boolean lostReply =
        restartable && store.db().read(sql -> new RunRestarter(store).hasLostReply(sql, id));
    Optional<RouteOutline> first =
        process.routes().stream()
            .filter(route -> route.name().equals("durable:" + run.flow()))
            .findAny();
    boolean readsFile = first.filter(RouteOutline::readsFile).isPresent();
    boolean correctable =
        restartable && !lostReply && !readsFile && actions.takesCorrections(run.flow());
    RunSituation.Facts facts =
        store
            .db()
            .read(
                sql ->
                    new RunSituation.Facts(
                        run,
                        History.steps(sql, id),
                        History.attempts(sql, id, Long.MAX_VALUE, MOST_ATTEMPTS),
                        run.endedAt() == null && History.active(sql, List.of(id)).isEmpty(),
                        store.pauses().paused(sql).contains(run.flow()),
                        !unknown.isEmpty(),
                        correctable,
                        readsFile,
                        asks.stream().filter(ApprovalRequest::isOpen).toList(),
                        api.dispatcher().steps().stream().map(StepOptions::name).collect(toSet())));
    RunSituation situation = RunSituation.of(facts, visit::time);
    String draft = correctable ? draft(run, first.map(RouteOutline::fields).orElse(List.of())) : "";
    ObjectNode view =
        RunList.row(run, visit)
            .put("ended", visit.time(run.endedAt()))
            .put("happened", situation.happened())
            .put("help", situation.help().name())
            .put("paused", facts.paused())
            .put("stopping", facts.stopping())
            .put("restartable", restartable)
            .put("correctable", correctable)
            .put("draft", draft)
            .put("draftRows", Math.min(20, draft.lines().count() + 2))
            .put("shown", "")
            .put("whyNoCorrection", lostReply ? RunActions.LOST_REPLY : "")
            .put(
                "senderQuery",
                URLEncoder.encode(requireNonNullElse(run.origin().sender(), ""), UTF_8))
            .put("reply", "")
            .put("input", read(run, false).map(MailView::textOf).orElse(""))
            .put("moreSteps", Math.max(0, facts.steps().size() - RunTimeline.MOST_STEPS));
    view.set("next", Json.of(situation.next()));
    view.set(
        "standing",
        Json.of(
            run.cause() == null
                ? List.of()
                : store.db().read(sql -> store.undos().standing(sql, id))));
    view.putArray("asks").addAll(asks.stream().map(this::row).toList());
    view.putArray("activity")
        .addAll(
            store.db().read(sql -> ActivityEntry.ofRun(sql, id)).stream()
                .map(each -> ActivityPage.row(each, visit))
                .toList());
    RunJson.addUnknownCalls(view, unknown);
    store.db().read(sql -> RunJson.addLinks(sql, view, id));
    RunTimeline timeline = new RunTimeline(api, facts, visit);
    view.set(
        "drawing",
        FlowDrawing.ofRun(process.routes(), run.flow(), timeline.marks())
            .filter(any -> !facts.steps().isEmpty())
            .orElse(null));
    return view.set("steps", timeline.steps());
  }

  /** The input's JSON or, if it has none, the empty fields that the route reads. */
  private String draft(History.Run run, List<String> fields) {
    ObjectNode blank = Json.object();
    fields.forEach(field -> blank.put(field, ""));
    return read(run, true)
        .map(MailView::draftOf)
        .filter(json -> !json.equals("{}"))
        .orElse(Json.text(blank));
  }

  private Optional<Payload> read(History.Run run, boolean newest) {
    return input(run, newest)
        .flatMap(input -> store.db().read(sql -> store.steps().find(sql, input.stepId())));
  }

  private ObjectNode row(ApprovalRequest ask) {
    return Json.object()
        .put("id", ask.id())
        .put("approver", ask.holder())
        .put("state", ask.state())
        .put("asked", visit.time(ask.askedAt()))
        .put("decided", visit.time(ask.decidedAt()))
        .put("comment", ask.comment())
        .put("proof", ask.proof());
  }
}
