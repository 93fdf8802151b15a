package waybill.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.durable.db.Postgres;
import waybill.testing.Http;
import waybill.testing.Link;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;
import waybill.testing.Packaged;
import waybill.testing.TestDatabase;

/** A PostgreSQL that is down, silent, or now on another host. */
@OneDatabase
class FailoverIT {
  @AutoClose private final Packaged world = new Packaged();
  private Link first;
  private Link second;

  @BeforeEach
  void nameTwoHosts() {
    Postgres server = TestDatabase.postgres();
    first = TestDatabase.link(world);
    second = TestDatabase.link(world);
    TestDatabase.settings("db", server).forEach(world::set);
    world.set("db.url", TestDatabase.through(server.url(), first, second));
  }

  private int readiness() {
    return world.anonymous().get("/q/health/ready").status();
  }

  private Http.Got post(String key) {
    return world
        .admin()
        .with("Idempotency-Key", key)
        .post("/api/flows/lead", Mails.SAMPLE.replace("Smith", key));
  }

  @Test
  void workGoesOnWithTheOtherHostWhenEveryConnectionHasFallenSilent() {
    world.start();
    post("before");
    eventually(
        () ->
            assertThat(world.admin().get("/api/runs/1").json().path("state").asText())
                .isEqualTo("done"));
    assertThat(readiness()).isEqualTo(200);
    assertThat(second.roundTrips()).isZero();

    first.freeze();
    first.refuseNew();
    world.mail.deliver(Mails.lead("mailed"));
    Http.Got notReady = world.anonymous().get("/q/health/ready");
    assertThat(notReady.status()).isEqualTo(503);
    assertThat(notReady.json().findPath("database").asText()).isEqualTo("DOWN");

    eventually(
        () -> {
          int status = post("during").status();
          if (status != 202 && status != 503) {
            throw new IllegalStateException("A caller got " + status);
          }
          assertThat(status).isEqualTo(202);
        });
    eventually(
        () ->
            assertThat(world.flowfinity.values("LastName"))
                .containsExactlyInAnyOrder("before", "mailed", "during"));
    eventually(() -> assertThat(readiness()).isEqualTo(200));
  }

  @Test
  void readinessNamesNoHostAndNoCauseWhileTheDatabaseIsGone() {
    world.start();
    eventually(() -> assertThat(readiness()).isEqualTo(200));

    Stream.of(first, second).forEach(Link::cut);

    Http.Got notReady = world.anonymous().get("/q/health/ready");
    assertThat(notReady.status()).isEqualTo(503);
    assertThat(notReady.json().findPath("data"))
        .isEqualTo(Json.object().put("database", "DOWN").put("mailboxes", "UP"));
  }

  @Test
  void startUpWaitsForTheDatabaseAndCanBeStoppedMeanwhile() {
    Stream.of(first, second).forEach(Link::cut);
    Process stopped = world.launch(world.port, List.of());
    eventually(() -> assertThat(world.log()).contains("Waiting for the database"));
    stopped.destroy();
    eventually(() -> assertThat(stopped.isAlive()).isFalse());

    Process waiting = world.launch(world.port, List.of());
    eventually(
        () ->
            assertThat(
                    world.log().lines().filter(line -> line.contains("Waiting for the database")))
                .hasSizeGreaterThan(1));
    world.mail.deliver(Mails.lead("waiting"));
    second.mend();
    world.awaitLive(waiting, world.port);
    eventually(() -> assertThat(world.flowfinity.values("LastName")).containsExactly("waiting"));
  }

  @Test
  void startUpDoesNotWaitForADatabaseThatDoesNotExist() {
    world.set("db.url", TestDatabase.through("jdbc:postgresql://host/misspelt", first));

    assertThat(world.exitOf()).isNotZero();
    assertThat(world.log()).contains("misspelt", "does not exist").doesNotContain("Waiting for");
  }
}
