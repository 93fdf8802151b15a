package waybill.operate.api;

import java.net.URI;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.queue.KnownRun;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;

/** Starts the run that a caller asks for. */
public record FlowStarts(ApiServices api) {
  /**
   * The run's key is made of the flow, the caller and the caller's own key. Throws {@link
   * HttpProblem} for a refusal.
   */
  public CompletableFuture<KnownRun> start(
      String flow,
      String caller,
      String ownKey,
      byte @Nullable [] body,
      @Nullable String contentType,
      Optional<URI> callback) {
    StepOptions first =
        api.dispatcher()
            .step(flow)
            .filter(StepOptions::api)
            .orElseThrow(
                () ->
                    new HttpProblem(
                        404,
                        "There is no flow " + flow + ", or it is off until its settings exist."));
    RequestBody submission = RequestBody.read(body, contentType);
    // The flow is part of the key, because two flows may send it to one receiver.
    Store store = api.store();
    String key = String.join(":", "api", store.names().firstOf(flow), caller, ownKey);
    RunOrigin origin =
        new RunOrigin(key, key, submission.digest(), store.now(), caller, null, null);
    RequestKey asked = new RequestKey(key, submission.digest());
    if (first.check() != null && store.db().read(asked::wasUsedOtherwise)) {
      throw RequestKey.reused();
    }
    RequestCheck.Checked checked = api.check().apply(first, submission.payload(), origin);

    RunOrigin own =
        new RunOrigin(
            checked.key(), checked.key(), origin.digest(), origin.receivedAt(), caller, null, null);
    NewStep step = api.dispatcher().asFirst(new NewStep(flow, checked.payload()), own);
    return new RunAcceptance(store, asked, new NewRun(own, step), callback).start();
  }
}
