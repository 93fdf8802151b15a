package waybill.connect.destination;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.OwnRoutes.route;

import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.durable.history.History;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

/** A destination that a route signs in to. */
class LoginTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final String LOGIN =
      route(
          "direct:login",
          "- to: destination:crm?path=/login\n- setBody: {jq: '{Cookie: \"sid=\\(.token)\"}'}");

  private final AtomicInteger session = new AtomicInteger();

  @BeforeEach
  void serve() {
    world.set("crm.login", "direct:login");
    own.crm.answer(
        call ->
            call.path().equals("/login")
                ? Answer.json(200, Map.of("token", "0123456789abcdef" + session.incrementAndGet()))
                : Answer.json(
                    ("sid=0123456789abcdef" + session.get()).equals(call.header("Cookie"))
                        ? 200
                        : 401,
                    Map.of("echo", String.valueOf(call.header("Cookie")).replace("sid=", ""))));
  }

  private void work(String prefix) {
    world.submit(
        "job", "{}", IntStream.range(0, 10).mapToObj(n -> prefix + n).toArray(String[]::new));
    world.settle();
  }

  @Test
  void oneLoginServesAllStepsUntilItsSessionIsRefusedAndStaysSecret() {
    own.write(
        "- to: destination:crm?path=/work\n- to: durable:next",
        LOGIN,
        route("durable:next", "- log: done"));
    world.start();
    work("a");
    session.incrementAndGet();
    work("b");

    assertThat(world.runs("job")).extracting(History.Run::state).hasSize(20).containsOnly("done");
    assertThat(own.calls()).filteredOn("/login"::equals).hasSize(2);
    assertThat(world.runs("job"))
        .allSatisfy(
            run ->
                assertThat(world.attempts(run.id()) + world.result(run.id()))
                    .doesNotContain("0123456789abcdef1", "0123456789abcdef3"));
  }

  @Test
  void aLoginThatFailsIsTriedOnceForAllAndIsReported() {
    own.write("- to: destination:crm?path=/work", LOGIN);
    own.crm.answer(call -> Answer.json(400, Map.of("message", "wrong password")));
    world.start();
    work("a");
    assertThat(own.calls()).containsExactly("/login");
    assertThat(world.alertText())
        .contains("the login to crm has failed: crm answered 400: wrong password");

    serve();
    world.runs("job").forEach(run -> own.finish(run.id()));
    assertThat(own.calls()).filteredOn("/work"::equals).hasSize(10);
  }

  @Test
  void aLoginCountsAgainstTheRateLimit() {
    world.set("crm.rate-limit", "1/1m");
    long run = own.start("- to: destination:crm?path=/work", LOGIN);
    assertThat(own.calls()).containsExactly("/login");
    own.finish(run);

    assertThat(own.calls()).containsExactly("/login", "/work");
  }

  @ParameterizedTest
  @CsvSource({
    "direct:other, log:x, no route starts from that",
    "direct:login, store:get?key=a, may use only destination: and read:"
  })
  void aLoginThatCannotWorkIsRefused(String name, String step, String told) {
    own.write("- to: destination:crm", route(name, "- to: " + step));

    assertThatThrownBy(world::start).hasMessageContaining(told);
  }
}
