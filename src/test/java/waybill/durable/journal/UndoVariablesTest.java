package waybill.durable.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.OwnRoutes.route;
import static waybill.testing.Patience.eventually;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** No change is made before the variables that its undo may need are stored. */
class UndoVariablesTest {
  private static final String REPLACE = "to: 'destination:crm?method=PUT&path=/new'";

  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private long replace(String old, String change) {
    own.crm.answer(
        call -> {
          if (call.path().equals("/new")) {
            world.crash();
          }
          return new Answer(200, Map.of("Content-Type", "text/plain"), old);
        });
    own.write(
        "- to: destination:crm",
        route(
            "durable:replace?deadline=1h&undo=durable:restore",
            "- to: {uri: 'destination:crm?method=GET', variableReceive: old}\n- " + change),
        route(
            "durable:restore",
            "- setBody: {variable: old}\n- to: destination:crm?method=PUT&path=/old"));
    world.start();
    return world.submit("replace", "{}", "one");
  }

  @ParameterizedTest
  @ValueSource(strings = {REPLACE, "split: {jq: '[1]', steps: [" + REPLACE + "]}"})
  void anUndoHasThemAfterACrashDuringTheChange(String change) {
    long run = replace("the old text", change);
    eventually(() -> assertThat(world.hasCrashed()).isTrue());
    world.stop();
    world.clock.advance(Duration.ofHours(2));
    world.start();
    world.advanceUntil(run, "failed", Duration.ofMinutes(1));

    assertThat(own.calls()).containsExactly("GET /", "PUT /new", "PUT /old");
    assertThat(own.bodies()).last().isEqualTo("the old text");
  }

  @Test
  void oneThatIsTooLargeHoldsTheStepBeforeTheChange() {
    long run = replace("x".repeat(17 << 20), REPLACE);
    world.awaitState(run, "held");

    assertThat(own.calls()).containsExactly("GET /");
    world.settle();
    assertThat(world.alertText()).contains("the variable old cannot be stored");
  }
}
