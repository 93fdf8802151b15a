package waybill.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.parser.Parser;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.testing.Ci;
import waybill.testing.Mails;
import waybill.testing.Manual;
import waybill.testing.OneDatabase;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Session;
import waybill.testing.World;

/**
 * {@code waybill test}, on the cases that are shipped, that the manual shows, and that the console
 * saves.
 */
@OneDatabase
class CasesIT {
  private static final String CHARGE =
      """
      settings: {waybill.bank.idempotency-field: key}
      cases:
        - name: One charge
          steps: [request: {flow: charge, body: {amount: 5}}]
          expect: {runs: [{state: done}]}
      """;

  @AutoClose private final Packaged world = new Packaged();

  /** Whole suites take far longer than one command usually may. */
  private int suite(String... arguments) {
    return world
        .launch(Packaged.freePort(), List.of(), arguments)
        .onExit()
        .orTimeout(10, TimeUnit.MINUTES)
        .join()
        .exitValue();
  }

  /** In CI, with a crash at every call. */
  @Test
  void theShippedCasesAndTheManualsPassAndReachNothing() throws IOException {
    Manual.files("tutorial.md").forEach(world::route);
    Manual.files("recipes.md").forEach(world::route);
    Manual.files("microsoft.md").forEach(world::route);
    world.route("mails/digest.txt", Manual.text("recipes.md", "mails/digest.txt"));

    assertThat(suite("test", "--crash=" + Ci.IS_ON, "--junit", "report.xml"))
        .as(world::log)
        .isZero();

    var report =
        Jsoup.parse(Files.readString(world.folder.resolve("report.xml")), Parser.xmlParser());
    try (Stream<Path> files = Files.list(world.folder.resolve("routes"))) {
      assertThat(report.select("testsuite").eachAttr("name"))
          .containsExactlyInAnyOrderElementsOf(
              files
                  .map(file -> "routes/" + file.getFileName())
                  .filter(name -> name.endsWith(".test.yaml"))
                  .toList());
    }
    assertThat(report.select("failure")).isEmpty();
    assertThat(world.flowfinity.calls()).isEmpty();
    assertThat(world.mail.recipients()).isEmpty();
    assertThat(world.folder.resolve("data")).doesNotExist();
  }

  @Test
  void theTutorialsKeySparesAPersonEveryDecision() throws IOException {
    Manual.files("tutorial.md").forEach(world::route);
    String key = "waybill.helpdesk.idempotency-field=externalId";
    assertThat(Path.of("docs/tutorial.md")).content().contains(key);
    world.editRoute("defaults.properties", "waybill.stripe.url", key + "\nwaybill.stripe.url");

    assertThat(suite("test", "--crash", "routes/ticket.test.yaml")).as(world::log).isZero();
    assertThat(world.log())
        .contains("A mail becomes a ticket (4 faults)")
        .doesNotContain("had to decide");
  }

  @Test
  void aFailureShowsItsDifferenceAndACaseThatCouldNotFailIsOne() throws IOException {
    Manual.files("tutorial.md")
        .forEach((file, text) -> world.route(file, text.replace("urgent: true", "urgent: false")));
    world.route(
        "round.camel.yaml",
        OwnRoutes.route(
            "durable:round?api=true",
            "- to: destination:contacts?method=GET\n- to: durable:round"));
    world.route(
        "odd.test.yaml",
        """
        cases:
          - {name: Empty, steps: [request: {flow: ticket}]}
          - {name: Typo, steps: [request: {flow: ticket}], expect: {cals: []}}
          - name: Circle
            steps: [start: {flow: round}]
            expect: {runs: [{state: done}]}
        """);

    assertThat(
            suite(
                "test", "--junit", "report.xml", "routes/ticket.test.yaml", "routes/odd.test.yaml"))
        .isOne();

    assertThat(world.log())
        .contains(
            "FAIL  A mail becomes a ticket",
            "calls[1].body.urgent: expected false, but got true.",
            "the case expects nothing",
            "Did you mean calls?",
            "go round in a circle",
            "2 of 6 cases passed.");
    assertThat(
            Jsoup.parse(Files.readString(world.folder.resolve("report.xml")), Parser.xmlParser())
                .select("failure"))
        .hasSize(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
      - to: destination:bank?path=/charges ; 0 ; after 4 a person had to decide
      - doTry: {steps: [to: 'destination:bank?method=GET&path=/account', to: 'destination:bank?path=/charges'], doCatch: [{exception: [java.lang.Exception], steps: [log: never mind]}]} ; 1 ; bank POST /charges was lost
      - pipeline: {steps: [setBody: {jq: '{id: variable("attempt")}'}, to: 'destination:bank?path=/charges&repeatable=true']} ; 1 ; took effect 2 times instead of 1
      - pipeline: {steps: [setBody: {jq: '{undeclared: variable("runKey")}'}, to: 'destination:bank?path=/charges']} ; 0 ; after 4 a person had to decide
      - pipeline: {steps: [setBody: {jq: '{key: variable("runKey"), "try": variable("attempt")}'}, to: 'destination:bank?path=/charges']} ; 0 ; (4 faults)
      - split: {jq: '[1, 2]', steps: [setBody: {jq: '{key: variable("runKey"), n: .}'}, to: 'durable:post']} ; 1 ; differ but have the same key
      - to: destination:bank?path=/charges&fail=502 ; 1 ; After a 502 that follows bank POST /charges, the runs ended as [charge failed]
      """)
  void crashesShowARouteThatNeedsAPersonOrLosesOrDoublesAnEffect(
      String step, int status, String told) {
    world.route(
        "charge.camel.yaml",
        OwnRoutes.route("durable:charge?api=true", step)
            + OwnRoutes.route("durable:post", "- to: destination:bank?path=/charges"));
    world.route("charge.test.yaml", CHARGE);

    assertThat(suite("test", "--crash", "routes/charge.test.yaml"))
        .as(world::log)
        .isEqualTo(status);
    assertThat(world.log()).contains(told);
  }

  @Test
  void aSchedulesTicksAreInTheCasesThatAreAboutThem() {
    world.route(
        "ping.camel.yaml",
        OwnRoutes.route("durable:ping?every=15m", "- to: destination:monitor")
            + OwnRoutes.route("durable:job?api=true", "- log: done"));
    world.route(
        "ping.test.yaml",
        """
        cases:
          - name: Time alone
            steps: [wait: 20m]
            expect: {runs: [{flow: ping, state: done}, {key: "tick:ping:2026-01-05T09:15:00Z"}]}
          - name: Other work
            steps: [request: {flow: job}, wait: 20m]
            expect: {runs: [{flow: job}]}
          - name: By hand
            steps: [start: {flow: ping}, wait: 20m]
            expect: {runs: [{flow: ping}]}
          - name: Both
            schedules: [ping]
            steps: [request: {flow: job}, wait: 15m]
            expect: {runs: [{flow: job}, {flow: ping}, {flow: ping}]}
        """);

    assertThat(suite("test", "--crash", "routes/ping.test.yaml")).as(world::log).isZero();
  }

  @Test
  void quickRedeliveriesAndTheMailGateWorkAsInTheService() {
    world.route(
        "own.camel.yaml",
        OwnRoutes.route("durable:look?api=true", "- to: destination:crm?method=GET")
            + OwnRoutes.route(
                "durable:tell?api=true", "- to: outbox:note?to=a@example.org&subject=Hi"));
    world.route(
        "own.test.yaml",
        """
        settings: {waybill.smtp.rate-limit: 1/1h}
        cases:
          - name: A blip
            replies: [{to: crm, status: 503, times: 2, blip: true}]
            steps: [request: {flow: look}]
            expect: {calls: [{}, {}, {}], runs: [{state: done}], alerts: ""}
          - name: A failure that lasts
            replies: [{to: crm, status: 503, times: 1}]
            steps: [request: {flow: look}]
            expect: {calls: [{}], runs: [{state: pending}]}
          - name: One mail an hour
            steps: [request: {flow: tell}, request: {flow: tell}]
            expect: {mails: [{}], runs: [{state: done}, {state: pending}]}
        """);

    assertThat(suite("test", "routes/own.test.yaml")).as(world::log).isZero();
  }

  @Test
  void aCaseFindsNoRowAndNoOutageOfTheCaseBefore() {
    world.route(
        "own.camel.yaml",
        OwnRoutes.route("durable:look?api=true", "- to: destination:crm?method=GET"));
    world.route(
        "own.test.yaml",
        """
        cases:
          - name: Leaves both
            replies: [{to: crm, status: 503, headers: {Retry-After: 600}}]
            steps:
              - sql: create table order_history (id int primary key)
              - sql: create table line (id int references order_history)
              - sql: create view lines as select * from line
              - sql: insert into order_history values (1)
              - sql: insert into line values (1)
              - request: {flow: look}
            expect: {runs: [{state: pending}]}
          - name: Finds neither
            steps: [sql: insert into order_history values (1), request: {flow: look}]
            expect: {runs: [{state: done}]}
          - name: Makes the table again
            steps: [sql: create table order_history (id int), request: {flow: look}]
            expect: {runs: [{state: done}]}
        """);

    assertThat(suite("test", "--crash", "routes/own.test.yaml")).as(world::log).isZero();
  }

  @Test
  void aRunThatTheConsoleSavesPassesAsACaseAndHasNoSecret() throws IOException {
    world.flowfinity.answerFirst(
        new Receiver.Answer(
            400, Map.of("x-error-message", "wrong " + World.FLOWFINITY_PASSWORD), ""));
    world.mail.deliver(Mails.lead("Zoë"));
    world.start();
    eventually(
        () ->
            assertThat(world.admin().get("/api/runs?flow=lead&state=done").body()).contains("Zo"));
    long run = world.admin().get("/api/runs?flow=lead").json().findValue("id").asLong();
    String saved = Session.of(world).pages().get("/console/runs/" + run + "/case").body();
    world.stop();
    assertThat(saved).contains("LastName: Zoë", "status: 400").doesNotContain("w0rd", "127.0.0.1");

    world.route("saved.test.yaml", saved);
    assertThat(suite("test", "routes/saved.test.yaml")).as(() -> saved + world.log()).isZero();
    world.editRoute("lead.camel.yaml", "\"LastName\": .Last", "\"LastName\": .First");
    assertThat(suite("test", "routes/saved.test.yaml")).isOne();
  }
}
