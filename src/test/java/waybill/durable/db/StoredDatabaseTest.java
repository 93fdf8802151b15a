package waybill.durable.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.history.History;
import waybill.durable.queue.NewSignal;
import waybill.durable.queue.Payload;
import waybill.durable.queue.WakeUps;
import waybill.testing.InProcess;
import waybill.testing.Mails;
import waybill.testing.Receiver;
import waybill.testing.Services;
import waybill.testing.TestDatabase;

/**
 * A database that a release wrote must open, whole, in every later one. Never write these files
 * again: add another for a later format.
 */
class StoredDatabaseTest {
  @AutoClose private final InProcess world = new InProcess();

  private H2 extract(String file) throws IOException {
    Path data = Files.createDirectory(world.folder.resolve("data"));
    try (ZipInputStream zip =
        new ZipInputStream(getClass().getResourceAsStream("/databases/" + file))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Files.copy(zip, data.resolve(entry.getName()));
      }
    }
    return new H2(data);
  }

  /** On PostgreSQL, gives it the stored rows to migrate by itself. */
  private void takeUnmigrated(H2 stored) throws IOException, SQLException {
    if (TestDatabase.isPostgres()) {
      Postgres target = TestDatabase.postgres();
      UnmigratedCopy.make(stored, target);
      stored.retire();
      TestDatabase.settings("db", target).forEach(world::set);
    }
  }

  private void copyRoute(String file) throws IOException {
    world.route(file, Files.readString(Path.of("src/test/resources/databases", file)));
  }

  private void moveTo(Instant time) {
    world.advance(Duration.between(world.clock.instant(), time));
  }

  private void unpack(String file) throws IOException, SQLException {
    H2 stored = extract(file);
    if (TestDatabase.isPostgres()) {
      Postgres target = TestDatabase.postgres();
      PostgresTransfer.move(stored, target);
      TestDatabase.settings("db", target).forEach(world::set);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "half-done-schema-5.zip, b8de45410af16902c253b0cb5d1c0ed1",
    "half-done-schema-8.zip, 242c14d3cfda5187312d325f3668ea4d"
  })
  void stepsThatWereHalfDoneRepeatNoCallAndKeepTheirKeys(String file, String key)
      throws IOException, SQLException {
    unpack(file);
    Receiver service = world.own(new Receiver(world.clock, 14331));
    copyRoute("half-done.camel.yaml");
    world.set(
        "crm.url",
        service.url(),
        "pay.url",
        service.url(),
        "pay.idempotency-header",
        "Idempotency-Key");
    world.clock.set(Instant.parse("2026-12-31T20:00:00Z"));
    world.start();
    eventually(
        () -> assertThat(world.runs("cut")).extracting(History.Run::state).containsExactly("held"));
    world.settle();

    assertThat(
            Stream.of("calls", "items", "keyed", "job", "mail")
                .flatMap(flow -> world.runs(flow).stream()))
        .extracting(History.Run::state)
        .hasSize(5)
        .containsOnly("done");
    assertThat(service.calls())
        .extracting(call -> call.path() + (call.path().equals("/items") ? call.body() : ""))
        .containsExactlyInAnyOrder("/second/7", "/items2", "/charge", "/jobs/1", "/mailed");
    assertThat(service.calls())
        .filteredOn(call -> call.path().equals("/charge"))
        .singleElement()
        .satisfies(
            call -> {
              assertThat(call.header("Idempotency-Key")).isEqualTo(key);
              assertThat(call.header("X-Unclear")).startsWith("2026-12-31T");
            });
    assertThat(world.mail.sentTo("ann@example.com")).isEmpty();
  }

  @Test
  void releaseOnesUnfinishedWorkGoesOnAndItsKeysStillCount() throws IOException, SQLException {
    unpack("1.0.0.zip");
    Services services = Services.of(world, world.clock, Duration.ZERO);
    world.set("vendor.url", world.own(new Receiver(world.clock)).url());
    world.mail.deliver(Mails.lead("delivered"));
    world.mail.deliver(Mails.lead("new"));
    world.clock.set(Instant.parse("2027-01-02T00:00:00Z"));
    world.start();
    eventually(() -> assertThat(world.runs("lead")).hasSize(4));
    world.advance(Duration.ofDays(6));
    world.advance(Duration.ofMinutes(1));

    assertThat(world.flowfinity.records()).containsOnlyKeys(Mails.id("waiting"), Mails.id("new"));
    assertThat(world.runs("lead"))
        .extracting(History.Run::state)
        .containsExactlyInAnyOrder("done", "done", "done", "held");
    assertThat(world.found("john DELIVERED")).as("an old run, by its words").hasSize(1);
    assertThat(world.runs("provision")).extracting(History.Run::state).containsExactly("done");
    assertThat(world.runs("onboarding")).extracting(History.Run::state).containsExactly("failed");
    assertThat(services.stripe().calls())
        .extracting(call -> call.method() + " " + call.path())
        .contains("DELETE /v1/customers/cus_1");
    assertThat(world.mail.sentTo("owner@example.com"))
        .singleElement()
        .satisfies(mail -> assertThat(mail.text()).contains("A-1", "12.50 EUR"));
  }

  @Test
  void waitsJoinsSignalsSchedulesAndWordsGoOn() throws IOException, SQLException {
    unpack("waiting-schema-13.zip");
    copyRoute("waiting.camel.yaml");
    world.clock.set(Instant.parse("2027-01-01T22:00:00Z"));
    world.start();

    History.Run stored = world.runs("order").get(0);
    NewSignal price = new NewSignal("price-b", Payload.json("{\"price\":3}"), null);
    world.store().db().change(sql -> world.store().sentSignals().sendOnce(sql, price, "b"));
    long later =
        world.submit("order", "{\"company\":\"Kite\",\"parts\":[{\"id\":\"c\"}]}", "later");
    world.awaitState(stored.id(), "done");
    world.awaitState(later, "done");
    world.settle();

    assertThat(stored.title()).isEqualTo("Order of Nordlicht GmbH");
    assertThat(world.found("nordlicht")).containsExactly(stored.id());
    assertThat(world.result(stored.id()) + world.result(later))
        .isEqualTo("{\"total\":5}{\"total\":7}");
    assertThat(world.runs("count"))
        .extracting(run -> world.result(run.id()))
        .containsExactlyInAnyOrder("{\"ticks\":1}", "{\"ticks\":2}");
  }

  @Test
  void anApprovalOfReleaseOneEscalatesAtItsDeadline() throws IOException, SQLException {
    H2 stored = extract("1.0.0.zip");
    Instant deadline;
    try (Connection old = stored.connectFirst()) {
      deadline =
          new Sql(old, false)
              .list(
                  "select due_at from pending where name = 'invoice-wait'",
                  row -> row.time("due_at"))
              .get(0);
    }
    takeUnmigrated(stored);
    Services.of(world, world.clock, Duration.ZERO);
    world.set("vendor.url", world.own(new Receiver(world.clock)).url());
    world.clock.set(deadline.minusSeconds(60));
    world.start();
    wakeAll();
    assertThat(world.mail.sentTo("owner@example.com")).isEmpty();

    moveTo(deadline);
    assertThat(world.mail.sentTo("owner@example.com")).hasSize(1);
  }

  /** Has the steps that await something work their deadlines out from their journals. */
  private void wakeAll() {
    WakeUps wakeUps = world.store().wakeUps();
    world
        .store()
        .db()
        .change(
            sql ->
                Stream.of("signal:", "decided:")
                    .flatMap(kind -> wakeUps.awaited(sql, kind).stream())
                    .forEach(signal -> wakeUps.give(sql, signal, 10)));
    world.settle();
  }

  /** H2 may have run any number of the migration's statements before a crash. */
  @ParameterizedTest
  @ValueSource(ints = {0, 4, 11, 13, 14, 15, 16})
  void waitsOfSchema13KeepTheirEndsAndDeadlines(int alreadyRun) throws IOException, SQLException {
    assumeTrue(alreadyRun == 0 || !TestDatabase.isPostgres());
    H2 stored = extract("deadlines-schema-13.zip");
    String script =
        Files.readString(
            Path.of("src/main/resources", "db/migration/V14__waits_in_the_journal.sql"));
    try (Connection old = stored.connectFirst()) {
      Stream.of(script.split(";\n")).limit(alreadyRun).forEach(new Sql(old, false)::update);
    }
    takeUnmigrated(stored);
    assertDeadlinesHold();
  }

  @Test
  void waitsOfSchema15KeepTheirEndsAndDeadlines() throws IOException, SQLException {
    unpack("deadlines-schema-15.zip");
    assertDeadlinesHold();
  }

  private void assertDeadlinesHold() throws IOException {
    copyRoute("deadlines.camel.yaml");
    Instant began = Instant.parse("2027-02-01T00:00:00Z");
    world.clock.set(began.plus(Duration.ofHours(80)));
    world.start();
    wakeAll();

    assertEndsAt("signals", began.plus(Duration.ofDays(5)), "[1,null,null]");
    assertEndsAt("reminded", began.plus(Duration.ofDays(6)), "[null,null,\"ann@example.com\"]");
    assertEndsAt(
        "handed",
        began.plus(Duration.ofDays(7)),
        "{\"decision\":null,\"asked\":\"dan@example.com\"}");
    assertEndsAt(
        "decided",
        began.plus(Duration.ofDays(200)),
        "{\"decision\":\"approved\",\"comment\":\"fine\"}");
  }

  private void assertEndsAt(String flow, Instant time, String result) {
    long run = world.runs(flow).get(0).id();
    moveTo(time.minusSeconds(1));
    assertThat(world.run(run).state()).as(flow).isEqualTo("pending");
    moveTo(time);
    assertThat(world.result(run)).isEqualTo(result);
  }

  @Test
  void everyMigrationFileIsListed() throws IOException {
    Path resources = Path.of("src/main/resources");
    try (Stream<Path> files = Files.walk(resources.resolve("db"))) {
      assertThat(
              files
                  .filter(Files::isRegularFile)
                  .map(file -> resources.relativize(file).toString().replace('\\', '/')))
          .containsExactlyInAnyOrderElementsOf(Schema.whole().scripts());
    }
  }
}
