package waybill.durable.dispatch;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;

/**
 * Starts a run of each route on {@code event=held}, in the commit that holds a run for the first
 * time.
 */
public record HeldEvents(Dispatcher dispatcher) {
  private static final String EVENT = "held";

  /** Gives the runs, followed by the event runs for each of them that starts as held. */
  public List<NewRun> with(List<NewRun> starts) {
    List<NewRun> all = new ArrayList<>(starts);
    for (NewRun start : starts) {
      if (start.first().start() instanceof NewStep.Start.Held held) {
        all.addAll(
            of(
                start.flow(),
                start.flow(),
                start.origin(),
                held.cause(),
                () -> start.first().payload().variables(),
                null));
      }
    }
    return all;
  }

  /**
   * Gives one event run for each route on {@code event=held}. Event runs, and the runs that they
   * start, carry the variable {@code heldRun}. Holding one of them raises no event, which prevents
   * a loop.
   */
  public List<NewRun> of(
      String flow,
      String step,
      RunOrigin held,
      String cause,
      Supplier<String> variables,
      @Nullable Long runId) {
    List<StepOptions> subscribers =
        dispatcher.steps().stream().filter(options -> EVENT.equals(options.event())).toList();
    if (subscribers.isEmpty() || dispatcher.store().flows().has(flow, FlowTraits.Trait.REPORTS)) {
      return List.of();
    }
    ObjectNode inherited = (ObjectNode) Json.parse(variables.get());
    if (inherited.has("heldRun")) {
      return List.of();
    }
    String key = "held:" + flow + ":" + held.key();
    Payload event =
        Payload.json(
                Json.text(Json.object().put("flow", flow).put("step", step).put("cause", cause)))
            .withVariables(Json.text(inherited.put("heldRun", held.key())));
    RunOrigin origin =
        new RunOrigin(
            key, Causes.line(key), "", held.receivedAt(), null, held.sender(), held.subject());
    return subscribers.stream()
        .map(
            options ->
                new NewRun(origin, dispatcher.asFirst(new NewStep(options.name(), event)), runId))
        .toList();
  }
}
