package waybill.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static waybill.testing.OwnRoutes.route;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.testing.Certificates;
import waybill.testing.Http;
import waybill.testing.MailServer;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Session;

/** What an operator does to a site that is in use. */
class DeployIT {
  private static final String JOB =
      route("durable:job?api=true", "- to: durable:later?delay=1d")
          + route("durable:later", "- log: late")
          + route("durable:half?api=true", "- to: destination:crm\n- to: run:hold?cause=look");

  @AutoClose private final Packaged world = new Packaged();
  private final Receiver crm = world.own(new Receiver(Clock.systemUTC()));

  @BeforeEach
  void writeRoutes() {
    world.unset("imap.");
    world.unset("flowfinity.");
    world.set("crm.url", crm.url());
    world.route("own.camel.yaml", JOB);
  }

  @Test
  void checkCountsTheRunsThatAnEditWouldStrandOrHoldWhetherTheServiceRunsOrNot() {
    world.start();
    Stream.of("job", "job", "half").forEach(flow -> world.admin().post("/api/flows/" + flow, "{}"));
    eventually(
        () -> assertThat(world.admin().get("/api/runs?state=held").json().path("runs")).hasSize(1));
    eventually(
        () ->
            assertThat(
                    Stream.of(1, 2)
                        .map(
                            id ->
                                world
                                    .admin()
                                    .get("/api/runs/" + id)
                                    .json()
                                    .path("attempts")
                                    .size()))
                .containsOnly(1));
    assertThat(world.exitOf("check")).as(world::log).isZero();
    world.route("own.camel.yaml", JOB.replace("later", "tomorrow").replace("crm", "crm?path=/new"));

    assertThat(world.exitOf("check")).isOne();
    world.stop();
    assertThat(world.exitOf("check")).isOne();

    assertThat(world.log().lines().filter(line -> line.startsWith("FAIL")))
        .hasSize(2)
        .allSatisfy(
            line ->
                assertThat(line)
                    .contains(
                        "2 unfinished runs would be left without a route for durable:later",
                        "1 unfinished run could be held"));
  }

  @Test
  void aCallersKeyIsStillKnownAfterARenaming() {
    Process process = world.start();
    Http caller = world.admin().with("Idempotency-Key", "k");
    long run = caller.post("/api/flows/job", "{}").json().path("id").asLong();
    process.destroy();
    process.onExit().join();

    world.route("own.camel.yaml", JOB.replace("job?", "task?formerly=job&"));
    world.start();

    assertThat(caller.post("/api/flows/task", "{}").json().path("id").asLong())
        .isEqualTo(run)
        .isPositive();
  }

  @Test
  void aSessionOutlivesARestartButNotThePassword() throws IOException {
    world.start();
    Http pages = Session.of(world).pages();
    world.stop();
    world.start();
    assertThat(pages.get("/console").status()).isEqualTo(200);
    world.stop();

    world.unset("admin.password");
    world.set(
        "admin.password-file", Files.writeString(world.folder.resolve("secret"), "another\n"));
    world.start();

    assertThat(pages.get("/console").status()).isEqualTo(303);
    assertThat(world.anonymous().basic("admin", "another").get("/api/runs").status())
        .isEqualTo(200);
  }

  @Test
  void aFileForAProfileIsRefused() throws IOException {
    Files.writeString(world.folder.resolve("application-prod.properties"), "waybill.crm.api-key=k");

    assertThat(world.exitOf()).isOne();
    assertThat(world.log()).contains("application-prod.properties is for a profile");
  }

  @Test
  void theBinaryTrustsTheSystemsAuthorities() throws Exception {
    assumeTrue(Packaged.isNative(), "a JVM has its own");
    MailServer secure = world.own(new MailServer(true));
    world.set("smtp.host", "localhost", "smtp.port", secure.smtpPort(), "smtp.security", "tls");
    assertThat(world.exitOf("check")).isOne();

    world.environment.put("SSL_CERT_FILE", Certificates.pemIn(world.folder).toString());

    assertThat(world.exitOf("check")).as(world::log).isZero();
  }
}
