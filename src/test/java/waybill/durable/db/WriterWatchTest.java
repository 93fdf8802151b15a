package waybill.durable.db;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import waybill.testing.OneDatabase;

@OneDatabase
class WriterWatchTest {
  @TempDir Path folder;

  @Test
  void givesUpAfterAMinuteInOneWriteButNotAfterAJumpOfTheClock() {
    AtomicBoolean gaveUp = new AtomicBoolean();
    CompletableFuture<Boolean> begun = new CompletableFuture<>();
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    try (Database db = Database.open(new H2(folder))) {
      WriterWatch watch = new WriterWatch(db, () -> gaveUp.set(true));
      var unused = db.submit(sql -> begun.complete(true) && released.join());
      begun.join();

      watch.tend(Instant.EPOCH);
      IntStream.range(0, 60).forEach(second -> watch.tend(Instant.ofEpochSecond(3600 + second)));
      boolean early = gaveUp.get();
      watch.tend(Instant.ofEpochSecond(3660));
      released.complete(true);

      assertThat(List.of(early, gaveUp.get())).containsExactly(false, true);
    }
  }
}
