package waybill.operate.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import jakarta.inject.Singleton;
import jakarta.ws.rs.core.MediaType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.CamelContext;
import waybill.base.Batches;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.db.Database;
import waybill.durable.db.Sql;
import waybill.durable.dispatch.SecretRedactor;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.history.ActivityEntry;
import waybill.durable.history.History;
import waybill.durable.journal.RequestPreview;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.ManualRetries;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunRestarter;
import waybill.durable.queue.Store;
import waybill.durable.queue.UnknownCall;

/**
 * What an operator can do to runs, by API or console. Each change commits together with the
 * activity entry that says who made it.
 */
@Singleton
public final class RunActions {
  /** Why a run with {@link RunRestarter#hasLostReply} takes no correction. */
  public static final String LOST_REPLY =
      "The input cannot be corrected, because a call may have arrived with the old values, and the service may then ignore new ones. Let the run end, and correct the record there.";

  private static final int PAGE = 200;

  /** What can be done to many runs at once. */
  public enum Action {
    RETRY("retried"),
    CANCEL("cancelled"),
    /** Starts a run again from its stored input. A run that a person has corrected is skipped. */
    RERUN("ran the stored input again"),
    DROP_CORRECTION("dropped the correction, and ran the original input again");

    private final String done;

    Action(String done) {
      this.done = done;
    }

    /** How the activity says that it was done. */
    public String done() {
      return done;
    }
  }

  private final ApiServices api;
  private final Store store;

  RunActions(ApiServices api) {
    this.api = api;
    this.store = api.store();
  }

  /**
   * Applies the action to one run, and returns false if it does not apply now. Unlike {@link
   * #applyToAll}, a retry here also resends a call whose outcome is unknown.
   */
  public boolean apply(Action action, long id, String who) {
    return store.db().write(sql -> apply(sql, action, id, who));
  }

  /** Returns the ids among the given ones whose runs {@link #applyToAll} would change now. */
  public Set<Long> applicable(Action action, List<Long> ids) {
    return store
        .db()
        .read(
            sql ->
                switch (action) {
                  case RETRY -> new ManualRetries(store).retriable(sql, ids);
                  case CANCEL -> History.active(sql, ids);
                  case RERUN, DROP_CORRECTION ->
                      History.active(sql, ids).stream()
                          .filter(id -> whyNotRestart(sql, action, id).isEmpty())
                          .collect(toSet());
                });
  }

  /** Why the action does not apply to the run, as the end of a sentence. */
  public String whyNot(Action action, long id) {
    return store
        .db()
        .read(
            sql -> {
              History.Run run = History.run(sql, id).orElseThrow();
              if (run.endedAt() != null) {
                return "it has ended as " + run.state();
              }
              return switch (action) {
                case RETRY ->
                    UnknownCall.of(sql, id).isEmpty()
                        ? "no step of it is held or waits for a retry"
                        : "a person must say whether its call has arrived";
                case CANCEL -> "it is being stopped already";
                case RERUN, DROP_CORRECTION ->
                    whyNotRestart(sql, action, id).orElse("it has changed just now");
              };
            });
  }

  private Optional<String> whyNotRestart(Sql sql, Action action, long id) {
    RunRestarter restarts = new RunRestarter(store);
    return restarts
        .whyNot(sql, id)
        .or(
            () ->
                action == Action.RERUN && restarts.isCorrected(sql, id)
                    ? Optional.of("its JSON was corrected")
                    : Optional.empty());
  }

  /**
   * Applies the action to each of the runs, and returns how many it changed. A retry skips runs
   * with a call whose outcome is unknown.
   */
  public long applyToAll(Action action, List<Long> ids, String who) {
    return Batches.of(ids, PAGE).stream()
        .mapToLong(
            page -> action == Action.RETRY ? retry(page, who) : applyToEach(action, page, who))
        .sum();
  }

  private int retry(List<Long> ids, String who) {
    return store
        .db()
        .write(
            sql -> {
              Set<Long> retried = new ManualRetries(store).retryAll(sql, ids);
              ActivityEntry.recordForEach(sql, store.now(), who, Action.RETRY.done, retried);
              return retried.size();
            });
  }

  /** Gives each run a write of its own, so that one run's failure does not undo the others. */
  private long applyToEach(Action action, List<Long> ids, String who) {
    return store.db().read(sql -> History.active(sql, ids)).stream()
        .map(id -> store.db().submit(sql -> apply(sql, action, id, who)))
        .toList()
        .stream()
        .filter(Database::await)
        .count();
  }

  private boolean apply(Sql sql, Action action, long id, String who) {
    boolean changed =
        switch (action) {
          case RETRY -> new ManualRetries(store).retry(sql, id);
          case CANCEL -> store.runs().lockIfActive(sql, id) && store.runs().cancelBy(sql, id, who);
          case RERUN ->
              store.runs().lockIfActive(sql, id)
                  && !new RunRestarter(store).isCorrected(sql, id)
                  && new RunRestarter(store).restart(sql, id, null);
          case DROP_CORRECTION -> new RunRestarter(store).restart(sql, id, null);
        };
    return record(sql, changed, who, action.done, id);
  }

  /**
   * Records a person's decision on a call whose outcome is unknown. Returns false if the run has no
   * such call.
   *
   * @param reply for a call that arrived: the JSON that its route goes on with, or nothing
   */
  public boolean decide(
      long id, String call, JournalEntry.Decision decision, byte[] reply, String who) {
    boolean arrived = decision == JournalEntry.Decision.ARRIVED;
    byte[] json =
        !arrived || new String(reply, UTF_8).isBlank()
            ? new byte[0]
            : Json.text(RequestBody.read(reply, MediaType.APPLICATION_JSON).json()).getBytes(UTF_8);
    String what = CallDecisions.told(decision);
    return store
        .db()
        .write(
            sql ->
                record(
                    sql,
                    new ManualRetries(store).decide(sql, id, call, decision, json),
                    who,
                    what,
                    id));
  }

  /**
   * Whether a person may correct the input of this flow's runs. A correction would bypass a flow's
   * check route, and a callback's input is a secret, so neither kind of flow takes one.
   */
  public boolean takesCorrections(String flow) {
    return !store.flows().has(flow, FlowTraits.Trait.SECRET_INPUT)
        && api.dispatcher().step(flow).map(StepOptions::check).isEmpty();
  }

  /**
   * Starts the run again with this JSON in place of its input, under the same key. A repeat of the
   * same correction is not an error.
   */
  public void correct(History.Run run, String json, String who) {
    long id = run.id();
    Payload input = correction(run, json);
    RunRestarter restarts = new RunRestarter(store);
    boolean taken =
        store
            .db()
            .write(
                sql ->
                    record(sql, restarts.restart(sql, id, input), who, "corrected the JSON", id)
                        || (restarts.isCorrected(sql, id)
                            && Arrays.equals(
                                restarts.input(sql, id, true).orElseThrow().body(), input.body())));
    if (!taken) {
      throw new HttpProblem(
          409,
          "The correction was not sent, because the run cannot start again: "
              + whyNot(Action.DROP_CORRECTION, id)
              + ".");
    }
  }

  /** What the routes would first send with this JSON as the run's input. Secrets are hidden. */
  public RequestPreview.Result preview(History.Run run, String json, CamelContext routes) {
    Payload input = correction(run, json);
    Payload original =
        store
            .db()
            .read(sql -> new RunRestarter(store).input(sql, run.id(), false))
            .orElseThrow(() -> new HttpProblem(409, "The input of this run is no longer stored."));
    RequestPreview.Result result =
        RequestPreview.of(routes, run, RunRestarter.asCorrection(input, original));
    SecretRedactor redaction = api.dispatcher().redactionFor(run.id());
    return new RequestPreview.Result(
        redaction.inText(result.verdict()), redaction.inBody(result.body()));
  }

  private Payload correction(History.Run run, String json) {
    if (!takesCorrections(run.flow())) {
      throw new HttpProblem(
          409, "The input of this flow cannot be corrected. Cancel the run and start another.");
    } else if (store.db().read(sql -> new RunRestarter(store).hasLostReply(sql, run.id()))) {
      throw new HttpProblem(409, LOST_REPLY);
    } else if (json.isBlank()) {
      throw new HttpProblem(422, "The box is empty. Nothing was changed.");
    }
    return RequestBody.read(json.getBytes(UTF_8), MediaType.APPLICATION_JSON).payload();
  }

  private boolean record(Sql sql, boolean changed, String who, String what, long id) {
    if (changed) {
      ActivityEntry.record(sql, store.now(), who, what, id);
    }
    return changed;
  }
}
