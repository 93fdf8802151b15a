package waybill.connect.account;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.base.settings.Settings;
import waybill.testing.Http;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

class AccessTokensTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;
  private final Receiver provider = world.own(new Receiver(world.clock));
  private final AtomicInteger rotations = new AtomicInteger();

  @BeforeEach
  void useOAuth() {
    world.set(
        "crm.token-url", provider.url(), "crm.client-id", "app", "crm.client-secret", "s&cret");
  }

  private synchronized Answer rotate(Receiver.Call call) {
    if (!call.form().get("refresh_token").equals("refresh-" + rotations)) {
      return Answer.json(400, Map.of("error", "invalid_grant"));
    }
    return Answer.json(
        200,
        Map.of(
            "access_token",
            "access",
            "expires_in",
            "600",
            "refresh_token",
            "refresh-" + rotations.incrementAndGet()));
  }

  private OAuth client() {
    return new OAuth(
        "waybill.crm.", URI.create(provider.url()), "app", "s&cret", null, "refresh-0");
  }

  private AccessTokens node(boolean lasting) {
    Settings none = new Settings(Map.of());
    return new AccessTokens(
        new NetworkSettings(none, none.secrets()), none.secrets(), world.store(), lasting);
  }

  @Test
  void aRotatedRefreshTokenOutlivesARestartAndIsNotStoredAsItIs() {
    provider.answer(this::rotate);
    world.set("crm.refresh-token", "refresh-0");
    world.awaitState(own.start("- to: destination:crm"), "done");
    world.restart();
    world.awaitState(world.submit("job", "{}", "second"), "done");
    world.advance(Duration.ofMinutes(9));
    world.awaitState(world.submit("job", "{}", "third"), "done");

    assertThat(rotations).hasValue(3);
    String plain = HexFormat.of().formatHex("refresh".getBytes(UTF_8));
    assertThat(
            world.count(
                "refresh_token where sealed not like ? and sealed not like '%refresh%'",
                "%" + plain + "%"))
        .isOne();
  }

  @Test
  void nodesTakeTurnsWithOneRefreshToken() throws Exception {
    provider.answer(this::rotate);
    world.start();
    Assumptions.assumeTrue(world.store().db().shared());
    node(true).get(client());
    List<Callable<String>> nodes = Collections.nCopies(4, () -> node(true).get(client()));
    ExecutorService threads = Executors.newCachedThreadPool();
    for (Future<String> token : threads.invokeAll(nodes)) {
      assertThat(token.get()).isEqualTo("access");
    }
    threads.shutdown();

    assertThat(provider.calls()).hasSize(5);
  }

  @Test
  void aCommandSpendsNoRefreshToken() {
    world.start();

    assertThatThrownBy(() -> node(false).get(client())).isInstanceOf(AccessTokens.NotSpent.class);
    assertThat(provider.calls()).isEmpty();
  }

  @Test
  void anEndpointThatWantsBasicGetsItAndFromThenOnAtOnce() {
    provider.answer(
        call ->
            Http.basicHeader("app", "s%26cret").equals(call.header("Authorization"))
                    && !call.form().containsKey("client_secret")
                ? Answer.json(200, Map.of("access_token", "access", "expires_in", 600))
                : Answer.json(401, Map.of("error", "invalid_client")));
    world.awaitState(own.start("- to: destination:crm"), "done");
    world.advance(Duration.ofMinutes(9));
    world.awaitState(world.submit("job", "{}", "second"), "done");

    assertThat(provider.calls()).hasSize(3);
    assertThat(own.crm.calls())
        .allMatch(call -> call.header("Authorization").equals("Bearer access"));
  }
}
