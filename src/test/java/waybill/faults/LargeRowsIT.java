package waybill.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.base.settings.Settings;
import waybill.durable.db.Database;
import waybill.durable.db.DatabaseEngine;
import waybill.durable.db.Postgres;
import waybill.durable.db.Schema;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;
import waybill.testing.Ci;
import waybill.testing.OneDatabase;
import waybill.testing.Packaged;
import waybill.testing.TestDatabase;

/** More data than the heap holds is moved, purged and migrated. Outside CI there is less. */
@OneDatabase
class LargeRowsIT {
  private static final int MEGABYTES = Ci.size(160, 20);
  private static final List<String> SMALL_HEAP = List.of("-Xmx128m");

  @AutoClose private final Packaged world = new Packaged();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void inTransactionsOfABoundedSize(boolean moved) {
    Postgres server = moved ? TestDatabase.postgres() : null;
    world.unset("db.");
    store();
    if (moved) {
      TestDatabase.settings("db", server).forEach(world::set);
      assertThat(world.exitOf(SMALL_HEAP, "move-to-postgres")).as(world::log).isZero();
    }

    Process process = world.start(SMALL_HEAP.get(0));
    eventually(
        () ->
            assertThat(world.admin().get("/api/runs/" + MEGABYTES).json().path("steps")).isEmpty());
    process.destroy();
    process.onExit().join();

    try (Database db = Database.open(DatabaseEngine.from(new Settings(world.settings())))) {
      assertThat(Stream.of("sent_signal", "step_part", "step", "run where result is not null"))
          .allSatisfy(
              rows ->
                  assertThat(
                          db.<Integer>read(sql -> sql.count("select count(*) as n from " + rows)))
                      .as(rows)
                      .isZero());
    }
  }

  @Test
  void soIsItMigrated() {
    world.unset("db.");
    DatabaseEngine engine = DatabaseEngine.from(new Settings(world.settings()));
    Schema first = new Schema("flyway_schema_history", List.of("db/migration/V1__runs.sql"));
    String memo = "{\"a\":\"" + "x".repeat(1 << 20) + "\"}";
    try (Database db = Database.open(engine, first)) {
      LongStream.range(0, 2 * MEGABYTES)
          .forEach(
              id ->
                  db.change(
                      sql ->
                          sql.update(
                              "insert into pending (step_id, run_id, name, state, memo) values (?, ?, 'lead', 'held', ?)",
                              id,
                              id,
                              memo)));
    }

    assertThat(world.exitOf("restored")).as(world::log).isZero();

    try (Database db = Database.open(engine)) {
      assertThat(
              db.<Integer>read(
                  sql ->
                      sql.count(
                          "select count(*) as n from journal where length(answer) = ?",
                          memo.length())))
          .isEqualTo(2 * MEGABYTES);
    }
  }

  /** Signals, results and bodies of that size each, which ended long ago. */
  private void store() {
    try (Database db = Database.open(DatabaseEngine.from(new Settings(world.settings())))) {
      Store store = Store.on(db, Clock.fixed(Instant.EPOCH, ZoneOffset.UTC));
      byte[] megabyte = new byte[1 << 20];
      for (int n = MEGABYTES; n > 0; n--) {
        Payload body =
            new Payload(Payload.Form.BYTES, null, new byte[n % 20 == 0 ? 20 << 20 : 0], "{}");
        RunOrigin origin = RunOrigin.of("k" + n, Instant.EPOCH);
        db.change(
            sql -> {
              long run =
                  store
                      .starts()
                      .start(sql, "lead", origin, List.of(new NewStep("lead", body)))
                      .id();
              store.runs().cancel(sql, run, "old");
              sql.update("update run set result = ? where id = ?", megabyte, run);
              sql.update(
                  "insert into sent_signal (signal_key, sent_at, form, body) values ('k', ?, 'BYTES', ?)",
                  Instant.EPOCH,
                  megabyte);
              sql.update("delete from stale_words");
            });
      }
    }
  }
}
