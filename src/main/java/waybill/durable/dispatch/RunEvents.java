package waybill.durable.dispatch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.durable.queue.Claim;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;

/**
 * The runs of the routes on {@code event=held}, {@code mended} and {@code done}. They start in the
 * commit that holds a run for the first time, or ends it.
 */
public record RunEvents(Dispatcher dispatcher) {
  /** The variables that mark a run as following from an event. */
  public static final List<String> MARKS = List.of("heldRun", "doneRun");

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
    List<StepOptions> subscribers = dispatcher.subscribers("held");
    if (subscribers.isEmpty() || dispatcher.store().flows().has(flow, FlowTraits.Trait.REPORTS)) {
      return List.of();
    }
    ObjectNode inherited = (ObjectNode) Json.parse(variables.get());
    if (inherited.has("heldRun")) {
      return List.of();
    }
    return start(
        subscribers,
        "held:" + dispatcher.store().names().firstOf(flow) + ":" + held.key(),
        held,
        Json.object().put("flow", flow).put("step", step).put("cause", cause),
        inherited.put("heldRun", held.key()),
        runId);
  }

  /**
   * Gives the runs that start if the claim's step is its run's last. Waybill's own runs, and those
   * that follow from an event, have none, which prevents a loop.
   */
  public List<NewRun> ofDone(Claim claim, Payload result, Supplier<String> variables) {
    List<NewRun> runs = ofEnd("done", claim.step(), claim, result, variables);
    return dispatcher.subscribers("mended").isEmpty()
        ? runs
        : Stream.concat(
                runs.stream(),
                firstHeldStep(claim).stream()
                    .flatMap(step -> ofEnd("mended", step, claim, result, variables).stream()))
            .toList();
  }

  private Optional<String> firstHeldStep(Claim claim) {
    return dispatcher
        .store()
        .db()
        .read(
            sql ->
                sql.first(
                    "select (select name from step where step.id = step_id) as name from attempt where run_id = ? and outcome = 'held' order by run_id, id limit 1",
                    row -> row.text("name"),
                    claim.runId()));
  }

  private List<NewRun> ofEnd(
      String kind, String step, Claim claim, Payload result, Supplier<String> variables) {
    List<StepOptions> subscribers = dispatcher.subscribers(kind);
    if (subscribers.isEmpty()
        || dispatcher.store().flows().has(claim.flow(), FlowTraits.Trait.HOUSEKEEPING)) {
      return List.of();
    }
    ObjectNode inherited = (ObjectNode) Json.parse(variables.get());
    if (MARKS.stream().anyMatch(inherited::has)) {
      return List.of();
    }
    ObjectNode event = Json.object().put("flow", claim.flow()).put("step", step);
    event.set("result", result.form() == Payload.Form.OVERSIZED ? null : result.asJson());
    RunOrigin done = claim.origin();
    return start(
        subscribers,
        kind + ":" + dispatcher.store().names().firstOf(claim.flow()) + ":" + done.key(),
        done,
        event,
        inherited.put("doneRun", done.key()),
        claim.runId());
  }

  private List<NewRun> start(
      List<StepOptions> subscribers,
      String key,
      RunOrigin about,
      JsonNode event,
      JsonNode variables,
      @Nullable Long runId) {
    Payload input = Payload.json(Json.text(event)).withVariables(Json.text(variables));
    RunOrigin origin =
        new RunOrigin(
            key, Causes.line(key), "", about.receivedAt(), null, about.sender(), about.subject());
    return subscribers.stream()
        .map(
            options ->
                new NewRun(
                    origin, dispatcher.asFirst(new NewStep(options.name(), input), origin), runId))
        .toList();
  }
}
