package waybill.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.OwnRoutes.route;

import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.queue.UnknownCall;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;

class RouteEditsTest {
  private static final String SYNC =
      route(
              "durable:NAME-poll?every=1hPOLL",
              """
          - setBody: {jq: '(variable("previous") // 0) + 1'}
          - to: destination:crm?method=PUT&path=/poll
          - idempotentConsumer: {constant: a, idempotentRepository: NAME-copy-runs, steps: [to: 'durable:NAME-copy']}
          - setBody: {jq: '(variable("previous") // 0) + 1'}
          """)
          + route(
              "durable:NAME-copy?concurrentConsumers=1COPY", "- to: destination:crm?path=/copy");
  private static final String RENAMED =
      SYNC.replace("POLL", "&formerly=old-poll").replace("COPY", "&formerly=old-copy");

  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private void startWith(String routes, String name) {
    world.stop();
    world.route("own.camel.yaml", routes.replaceAll("POLL|COPY", "").replace("NAME", name));
    world.start();
    world.settle();
  }

  @Test
  void aRenamedSyncIsRefusedUntilItSaysSoAndThenKeepsItsKeysCursorAndHistory() {
    startWith(SYNC, "old");
    assertThatThrownBy(() -> startWith(SYNC, "new"))
        .hasMessageContainingAll("old-copy, old-poll", "new-copy, new-poll", "formerly=OLD");

    startWith(RENAMED, "new");
    world.advance(Duration.ofHours(1));
    startWith(SYNC, "new");

    assertThat(own.calls()).containsExactly("PUT /poll", "/copy", "PUT /poll");
    assertThat(own.bodies().get(2)).isEqualTo("2");
    assertThat(world.runs("new-poll")).hasSize(2);
    assertThat(
            world.count("tally where flow like 'old%'")
                + world.count("step where name like 'old%'"))
        .isZero();
  }

  @Test
  void aFlowThatWasRemovedEarlierCountsUntilItIsSaidToHaveEnded() {
    startWith(SYNC, "old");
    startWith("[]", "none");
    assertThatThrownBy(() -> startWith(SYNC, "new"))
        .hasMessageContaining("waybill.ended-flows=old-copy,old-poll");

    world.set("ended-flows", "old-copy, old-poll");
    startWith(SYNC, "new");
    world.unset("ended-flows");
    startWith(SYNC + route("durable:other?api=true", "- log: x"), "new");

    assertThat(world.runs("new-copy")).hasSize(1);
  }

  @Test
  void waitingWorkItsUndoAndAPauseCarryOverThroughTwoRenamings() {
    String saga =
        route("durable:NAME?api=true&undo=durable:NAME-undoPOLL", "- to: durable:later?delay=1h")
            + route("durable:NAME-undo?concurrentConsumers=1COPY", "- to: destination:crm")
            + route("durable:later", "- to: run:fail?cause=no");
    startWith(saga, "a");
    long run = world.submit("a", "{}", "k");
    world.settle();
    world.store().db().change(sql -> world.store().pauses().pause(sql, "a"));
    world.advance(Duration.ofHours(2));

    startWith(saga.replace("POLL", "&formerly=a").replace("COPY", "&formerly=a-undo"), "b");
    startWith(saga.replace("POLL", "&formerly=b").replace("COPY", "&formerly=b-undo"), "c");
    assertThat(own.calls()).isEmpty();
    world.store().db().change(sql -> world.store().pauses().resume(sql, "c"));

    world.awaitState(run, "failed");
    assertThat(own.calls()).hasSize(1);
    assertThat(world.store().names().firstOf("c")).isEqualTo("a");
  }

  @Test
  void aRenamedFlowKeepsItsLocksAndTellsOfAHoldOnlyOnce() {
    String routes =
        route(
                "durable:NAME?api=truePOLL",
                "- to: run:exclusive?key=one\n- to: destination:crm\n- to: run:hold?cause=no")
            + route("durable:notice?event=held", "- log: held");
    startWith(routes, "old");
    long holder = world.submit("old", "{}", "a");
    world.settle();

    startWith(routes.replace("POLL", "&formerly=old"), "new");
    world.retry(holder);
    world.submit("new", "{}", "b");
    world.settle();

    assertThat(own.calls()).hasSize(1);
    assertThat(world.runs("notice")).hasSize(1);
  }

  @Test
  void twoFlowsAreNotMergedAndANameInUseIsNotTaken() {
    String two =
        route("durable:a?api=true", "- log: a") + route("durable:b?api=truePOLL", "- log: b");
    startWith(two, "");
    world.submit("a", "{}", "k");
    world.submit("b", "{}", "k");

    assertThatThrownBy(() -> startWith(two.replace("POLL", "&formerly=a"), ""))
        .hasMessageContaining("still has that name");
    assertThatThrownBy(() -> startWith(route("durable:b?api=true&formerly=a", "- log: b"), ""))
        .hasMessageContaining("both flows have runs");
  }

  @Test
  void aCallThatAnEditHasPutFirstIsShownAsNotSent() {
    long run = own.start("- to: destination:crm?path=/a\n- to: run:hold?cause=wait");
    own.write("- to: destination:crm?path=/b");
    world.restart();
    world.retry(run);
    world.settle();

    assertThat(world.run(run).cause())
        .contains("/b at crm has not been sent")
        .doesNotContain("may have arrived");
    assertThat(world.unknownCalls(run)).extracting(UnknownCall::unsent).containsExactly(true);
  }
}
