package waybill.app.cases;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import waybill.app.SiteLoader;
import waybill.base.settings.LikelyWord;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.Settings;
import waybill.durable.db.InMemory;
import waybill.durable.dispatch.StepOptions;

/**
 * The Waybill on which cases with the same settings are played, one after the other.
 *
 * @param schedulesOn the scheduled flows that those settings switch on
 * @param ownTables the tables that it had before the first case
 */
record CaseBench(
    TimeStepper stage, StandIns outside, Set<String> schedulesOn, List<String> ownTables) {
  /** Longer than any chore's period, and than a route's failure is remembered. */
  private static final Duration LONG_ENOUGH = Duration.ofDays(2);

  static CaseBench start(SiteLoader installation, Map<String, String> given) {
    Settings settings = new Settings(given);
    settings.mindOnly(settings::isGiven);
    StandIns outside = new StandIns();
    Set<String> schedules = new HashSet<>();
    TimeStepper stage =
        new StagePlan(settings, Instant.EPOCH, outside::service, outside)
            .start(
                installation,
                given.keySet(),
                routes ->
                    routes.on().stream()
                        .filter(route -> route.isScheduled() && routes.isOnBySettings(route))
                        .forEach(route -> schedules.add(route.input().path())));
    return new CaseBench(stage, outside, schedules, stage.store().db().read(InMemory::tables));
  }

  /** Leaves nothing of the case before, and sets the clock for a case with these steps. */
  void reset(Instant start, List<CaseEntry> steps) {
    InMemory.empty(
        stage.store().db(), table -> !ownTables.contains(table) && isMadeBy(steps, table));
    stage.waybill().gates().start();
    stage.waybill().forgetSessions();
    // What the chores keep in memory runs out by the clock.
    stage.clock().set(Collections.max(List.of(stage.clock().instant(), start)).plus(LONG_ENOUGH));
    stage.waybill().tasks().tendAll();
    stage.clock().set(start);
    stage.settle();
  }

  /** A table that the case makes must not be there yet. Any other stays, for the cases after. */
  private static boolean isMadeBy(List<CaseEntry> steps, String table) {
    String name = Pattern.quote(table.replaceFirst(".*\\.", "").replace("\"", ""));
    Pattern making =
        Pattern.compile(
            "(?i)create\\s+table\\s+(if\\s+not\\s+exists\\s+)?(\\S+\\.)?\"?" + name + "\\b");
    return steps.stream().anyMatch(step -> making.matcher(step.json().path("sql").asText()).find());
  }

  /**
   * The flows whose schedules tick in the case. A case that brings its own work is about that work,
   * and a tick would add runs, calls and alerts that it does not expect.
   */
  List<StepOptions> ticking(CaseEntry testCase) {
    List<StepOptions> scheduled =
        stage.waybill().dispatcher().steps().stream()
            .filter(step -> step.schedule() != null)
            .toList();
    List<String> known = scheduled.stream().map(StepOptions::name).toList();
    List<String> named =
        testCase.list("schedules", "a schedule").stream()
            .map(flow -> flow.json().asText())
            .toList();
    for (String flow : named) {
      if (!known.contains(flow)) {
        throw new Misconfigured(
            "the flow " + flow + " has no schedule." + LikelyWord.question(flow, known));
      }
    }
    boolean bringsWork =
        testCase.list("steps", "a step").stream()
            .anyMatch(step -> Stream.of("mail", "request", "start").anyMatch(step.json()::has));
    Collection<String> chosen =
        bringsWork || testCase.json().has("schedules") ? named : schedulesOn;
    return scheduled.stream().filter(step -> chosen.contains(step.name())).toList();
  }
}
