package waybill.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.db.Postgres;
import waybill.testing.Flowfinity;
import waybill.testing.Http;
import waybill.testing.Mails;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.TestDatabase;

class CommandsIT {
  @AutoClose private final Packaged world = new Packaged();

  private String mail(String raw) throws IOException {
    return Files.writeString(world.folder.resolve("mail.eml"), raw).toString();
  }

  @Test
  void checkTriesEverythingCreatesNothingAndSaysWhatToFix() {
    world.mail.deliver(Mails.lead("waiting"));
    world.flowfinity.answer(call -> Receiver.Answer.status(405));
    assertThat(world.exitOf("check")).as(world.log()).isZero();
    assertThat(world.log().lines()).hasSize(6).allMatch(line -> line.startsWith("ok    "));

    world.set("imap.password", "wrong");
    world.smtp.cut();
    world.flowfinity.answer(call -> Receiver.Answer.status(401));
    assertThat(world.exitOf("check")).isOne();
    assertThat(world.log())
        .containsPattern("FAIL  IMAP.*sign-in was refused.*waybill.imap")
        .containsPattern("FAIL  SMTP")
        .contains("refuses the credentials");
    assertThat(world.flowfinity.calls()).extracting(Receiver.Call::method).containsOnly("HEAD");
    assertThat(world.folder.resolve("data")).doesNotExist();
  }

  @Test
  void checkNamesTheFileAndLineOfAWrongOption() {
    world.route(
        "mine.camel.yaml",
        "- from:\n    uri: durable:mine\n    steps:\n      - log: hello\n      - to: read:json?feilds=A&fields=A\n");

    assertThat(world.exitOf("check")).isOne();
    assertThat(world.log()).contains("routes/mine.camel.yaml, line 5", "feilds");
  }

  @Test
  void checkRefusesAPatternThatCannotKeepThePromiseAndSaysHowToWriteIt() {
    world.route(
        "mine.camel.yaml",
        "- from:\n    uri: durable:mine\n    steps:\n      - log: hello\n      - wireTap:\n          uri: durable:mine\n");

    assertThat(world.exitOf("check")).isOne();
    assertThat(world.log())
        .contains("routes/mine.camel.yaml, line 5: wireTap", "Use to: durable:NAME");
  }

  @Test
  void tryPrintsTheRequestOrTheHoldAndNeedsNoSettings() throws IOException {
    world.unset("");
    assertThat(world.exitOf("try", mail(Mails.lead("Zoë")))).as(world.log()).isZero();
    assertThat(world.exitOf("try", mail(Mails.mail("cut", "{'First':'A")))).isOne();

    assertThat(world.log())
        .contains(
            "onbehalfof: msflow",
            "\"LastName\":\"Zoë\"",
            "This mail would be held: the JSON is cut off");
    assertThat(world.folder.resolve("data")).doesNotExist();
  }

  /** With this option, Camel's main loop settles on status 0 as soon as it runs. */
  @Test
  void camelsOwnExitStatusNeverReplacesACommands() throws IOException {
    List<String> options = List.of("-Dcamel.main.duration-max-idle-seconds=600");

    assertThat(world.exitOf(options, "try", mail(Mails.mail("cut", "{'First':'A")))).isOne();
    assertThat(world.log()).contains("This mail would be held");
  }

  @Test
  void tryWithSendPostsThatOneRequest() throws IOException {
    world.mail.deliver(Mails.lead("waiting"));
    world.flowfinity.answerFirst(Flowfinity.MAINTENANCE);
    assertThat(world.exitOf("try", "--send", mail(Mails.lead("sent")))).isOne();
    assertThat(world.exitOf("try", "--send", mail(Mails.lead("sent")))).isZero();

    assertThat(world.log())
        .contains("error-message: Database is in maintenance", "\"RecordID\":\"1\"")
        .doesNotContain("w0rd");
    assertThat(world.flowfinity.calls())
        .extracting(Flowfinity::key)
        .containsExactly(Mails.id("sent"), Mails.id("sent"));
    assertThat(world.alerts()).isEmpty();
  }

  @Test
  void tryTakesAnApiRequestAndShowsEveryCallAndMail() throws IOException {
    world.unset("");
    world.route(
        "own.camel.yaml",
        OwnRoutes.route(
            "durable:order?api=true",
            """
        - to: destination:crm?path=/orders
        - to: destination:shop?method=PUT&path=/stock
        - setBody: {constant: Your order has arrived.}
        - to: outbox:thanks?to=buyer@example.org&subject=Thanks
        """));
    Files.writeString(world.folder.resolve("order.json"), "{\"item\": \"kite\"}");

    assertThat(world.exitOf("try", "--flow", "order", "order.json")).as(world::log).isZero();
    assertThat(world.log())
        .containsSubsequence(
            "POST",
            "/orders",
            "kite",
            "PUT",
            "/stock",
            "buyer@example.org",
            "Your order has arrived.");
  }

  @Test
  void checkFailsAUrlWithNothingAtItAndNamesTheSettingForTls() {
    world.flowfinity.answer(call -> Receiver.Answer.status(404));
    world.unset("imap.security");

    assertThat(world.exitOf("check")).isOne();
    assertThat(world.log())
        .containsPattern("FAIL .*flowfinity.*404")
        .containsPattern("FAIL  IMAP.*waybill.imap.security=starttls");
  }

  @Test
  void initMakesASiteWithEveryBuiltInFileAndOverwritesNone() throws IOException {
    assertThat(world.exitOf("init", "site")).isZero();
    Path settings = world.folder.resolve("site/application.properties");
    assertThat(settings).hasSameBinaryContentAs(Path.of("application.properties"));
    assertThat(Files.getPosixFilePermissions(settings))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    try (Stream<Path> shipped = Files.walk(Path.of("routes")).filter(Files::isRegularFile)) {
      assertThat(shipped)
          .allSatisfy(
              file ->
                  assertThat(world.folder.resolve("site").resolve(file))
                      .hasSameBinaryContentAs(file));
    }

    assertThat(Files.readAllLines(settings.resolveSibling(".gitignore")))
        .contains("/application.properties", "/data/");

    Files.writeString(settings, "mine");
    assertThat(world.exitOf("init", "site")).isOne();
    assertThat(world.exitOf("routes", "site/routes")).isOne();
    assertThat(settings).hasContent("mine");
    assertThat(world.exitOf("routes")).isZero();
    assertThat(world.folder.resolve("routes/lead.camel.yaml")).exists();
  }

  @Test
  void onlyAStartOnANewDatabaseSaysSoWithTheNumberOfWaitingMails() {
    world.mail.deliver(Mails.lead("one"));
    world.mail.deliver(Mails.lead("two"));
    world.awaitLive(world.launch(world.port, List.of()), world.port);
    eventually(
        () ->
            assertThat(world.log())
                .contains("This is a new database", "has taken 2 waiting mails"));
    world.stop();

    world.start();
    assertThat(world.log()).containsOnlyOnce("This is a new database");
  }

  @Test
  void moveToPostgresTakesUnfinishedWorkKeysAndCursorAlong() {
    Postgres target = TestDatabase.postgres();
    world.unset("db.");
    world.mail.deliver(Mails.lead("done"));
    world.start();
    eventually(
        () -> assertThat(world.admin().get("/api/runs?state=done").body()).contains("done@"));
    world.flowfinity.answer(call -> Receiver.Answer.status(400));
    Http.Got waiting =
        world.admin().post("/api/flows/lead", "{'First':'" + "x".repeat(200_000) + "'}");
    world.stop();

    TestDatabase.settings("db", target).forEach(world::set);
    assertThat(world.exitOf()).as("a start that would leave the old work behind").isOne();
    assertThat(world.exitOf("move-to-postgres")).as(world.log()).isZero();
    world.flowfinity.recover();
    world.mail.deliver(Mails.lead("done"));
    world.mail.deliver(Mails.lead("new"));
    world.start();

    assertThat(world.admin().outcome(waiting).json().path("FirstName").asText()).hasSize(200_000);
    eventually(() -> assertThat(world.flowfinity.records()).hasSize(3));
    assertThat(world.flowfinity.calls().stream().map(Flowfinity::key))
        .containsOnlyOnce(Mails.id("done"));
  }
}
