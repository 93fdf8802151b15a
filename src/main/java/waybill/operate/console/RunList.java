package waybill.operate.console;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import waybill.base.Json;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.history.History;
import waybill.durable.queue.FlowTraits;
import waybill.operate.api.ApiServices;
import waybill.operate.api.RunJson;

/** Runs as the console lists them. */
public final class RunList {
  /**
   * Matches the parts of an API run's key that mean nothing to a reader: the prefix, and the random
   * UUID of a request without an Idempotency-Key.
   */
  private static final Pattern API_KEY =
      Pattern.compile("^api:[^:]+:[^:]+:(\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}$)?");

  /** Matches the key of a scheduled run, and takes its flow, day and time. */
  private static final Pattern TICK =
      Pattern.compile("^(?:tick|run-now):([\\w-]+):([\\d-]+)T([\\d:]+)[\\d.]*Z$");

  private RunList() {}

  /** Waybill's own flows and the flows that events start. Lists hide their runs by default. */
  static Set<String> ownFlows(ApiServices api) {
    return Stream.concat(
            api.store().flows().with(FlowTraits.Trait.HOUSEKEEPING).stream(),
            api.dispatcher().steps().stream()
                .filter(step -> step.event() != null)
                .map(StepOptions::name))
        .collect(toSet());
  }

  /** Names a run by its title, or else by its mail's subject and sender, its label or its flow. */
  static String name(History.Run run) {
    String mail =
        Stream.of(run.origin().subject(), run.origin().sender())
            .filter(part -> part != null && !part.isBlank())
            .collect(Collectors.joining(", from "));
    return Stream.of(
            run.title(),
            mail,
            TICK.matcher(API_KEY.matcher(run.origin().label()).replaceFirst(""))
                .replaceFirst("$1 of $2 $3 UTC"))
        .filter(name -> name != null && !name.isBlank())
        .findFirst()
        .orElse("A request to " + run.flow());
  }

  static ObjectNode row(History.Run run, ConsoleRequest visit) {
    String from =
        requireNonNullElse(run.origin().sender(), requireNonNullElse(run.origin().caller(), ""));
    return RunJson.of(run)
        .put("name", name(run))
        .put("matched", "")
        .put("from", name(run).endsWith(", from " + from) ? "" : from)
        .put("started", visit.time(run.createdAt()));
  }

  public static ArrayNode rows(List<History.Run> runs, ConsoleRequest visit) {
    return Json.array().addAll(runs.stream().map(run -> row(run, visit)).toList());
  }
}
