package waybill.durable.db;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;
import waybill.testing.Ci;
import waybill.testing.OneDatabase;

/** A kill spares the page cache. This drops what was not synced, wholly or sector by sector. */
@OneDatabase
class PowerCutTest {
  private static final int CUTS = Integer.getInteger("cuts", Ci.size(60, 20));
  private static final int RUNS = 150;

  private final Random random = new Random(Long.getLong("seed", 1));
  @TempDir Path folder;

  @Test
  void nothingThatWasAcknowledgedIsLost() throws IOException {
    assertThat(losses(true, CUTS)).isEmpty();
  }

  @Test
  void withoutTheSyncItIs() throws IOException {
    assertThat(losses(false, 3)).isNotEmpty();
  }

  private static int runsIn(Path data) {
    try (Database db = Database.open(new H2(data))) {
      return db.read(
          sql ->
              sql.count(
                  "select count(*) as n from run join step on run_id = run.id where coalesce(octet_length(body), 0) >= 0"));
    }
  }

  private List<String> losses(boolean syncs, int cuts) throws IOException {
    H2 engine = new H2(folder.resolve("live"), "volatile:");
    VolatileDisk.Recording disk = new VolatileDisk.Recording(engine.file(), syncs);
    List<Integer> acknowledgedAt = new ArrayList<>();
    try (Database db = Database.open(engine)) {
      Store store = Store.on(db, Clock.systemUTC());
      for (int n = 0; n < RUNS; n++) {
        RunOrigin origin = RunOrigin.of("k" + n, store.now());
        NewStep step = new NewStep("a", Payload.json("x".repeat(random.nextInt(60_000))));
        db.write(sql -> store.starts().start(sql, "flow", origin, List.of(step)));
        acknowledgedAt.add(disk.moment());
        if (n == RUNS * 2 / 3) { // so that cuts also meet chunks that are rewritten and moved
          long before = Files.size(engine.file());
          db.change(sql -> sql.update("update step set body = null where mod(id, 9) > 0"));
          eventually(() -> assertThat(engine.file().toFile().length()).isLessThan(before * 2 / 3));
        }
      }
    }
    List<String> losses = new ArrayList<>();
    for (int cut = 0; cut < cuts; cut++) {
      int moment = random.nextInt(acknowledgedAt.get(0), disk.moment());
      long acknowledged = acknowledgedAt.stream().filter(at -> at <= moment).count();
      Path image = Files.createDirectory(folder.resolve("cut" + cut));
      Files.write(
          image.resolve("waybill.mv.db"),
          disk.after(moment, List.of(0.0, 0.5, 0.95).get(cut % 3), random));
      try {
        int left =
            Math.min(runsIn(image), runsIn(image)); // a recovery must hold at the next start too

        if (left < acknowledged) {
          losses.add(left + " of " + acknowledged + " at " + moment);
        }
      } catch (RuntimeException | AssertionError e) { // H2 asserts what a torn file breaks
        losses.add(e + " at " + moment);
      }
      Files.delete(image.resolve("waybill.mv.db"));
    }
    return losses;
  }
}
