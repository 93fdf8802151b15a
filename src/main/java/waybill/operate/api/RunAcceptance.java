package waybill.operate.api;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import waybill.connect.callback.Callback;
import waybill.durable.db.BatchedWork;
import waybill.durable.db.Sql;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.RunLifecycle;
import waybill.durable.queue.RunOrigin;

/** Starts in one batch the runs of all requests that arrive during one commit. */
record RunAcceptance(RunLifecycle runs)
    implements BatchedWork.ReadingFirst<RunAcceptance.Request, RunLifecycle.Known> {
  /**
   * A request for a run.
   *
   * @param asked the caller's key, which becomes the run's key unless the flow's check chose
   *     another
   */
  record Request(RequestKey asked, NewRun run, Optional<URI> callback) {
    /** Whether the caller's key belongs to an existing run that was started with another body. */
    boolean conflictsWith(RunLifecycle.Known found) {
      return hasOwnKey() && !found.origin().digest().equals(asked.digest());
    }

    private boolean hasOwnKey() {
      return run.origin().key().equals(asked.name());
    }
  }

  @Override
  public Supplier<List<RunLifecycle.Known>> readFirst(Sql sql, List<Request> requests) {
    Supplier<List<RunLifecycle.Known>> start =
        runs.startSoon(sql, requests.stream().map(Request::run).toList());
    return () -> accept(sql, requests, start.get());
  }

  private List<RunLifecycle.Known> accept(
      Sql sql, List<Request> requests, List<RunLifecycle.Known> started) {
    List<NewRun> callbacks = new ArrayList<>();
    for (int i = 0; i < requests.size(); i++) {
      Request request = requests.get(i);
      RunLifecycle.Known run = started.get(i);
      RunOrigin origin = request.run().origin();
      if (!request.hasOwnKey()) {
        request.asked().remember(sql, run.id(), origin.caller());
      }
      if (!request.conflictsWith(run)) {
        request
            .callback()
            .ifPresent(url -> callbacks.add(callbackOf(new Callback(run.id(), url), request)));
      }
    }
    runs.startAll(sql, callbacks);
    return started;
  }

  private static NewRun callbackOf(Callback callback, Request request) {
    RunOrigin origin = request.run().origin();
    return new NewRun(
        new RunOrigin(
            callback.key(),
            "callback of " + request.asked().name(),
            Callback.digest(callback.url()),
            origin.receivedAt(),
            origin.caller(),
            null,
            null),
        callback.step());
  }
}
