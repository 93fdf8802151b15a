package waybill.durable.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.h2.mvstore.DataUtils;
import org.h2.mvstore.MVStore;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.history.ActivityEntry;
import waybill.testing.OneDatabase;

@OneDatabase
class DamagedFileTest {
  @TempDir Path folder;
  private Path file;
  private Path backup;
  private byte[] early;

  /** Leaves the folder as a kill would, with 20 entries in the backup and 40 in the file. */
  @BeforeEach
  void write() throws IOException {
    H2 live = new H2(folder.resolve("live"));
    file = Files.createDirectory(folder.resolve("data")).resolve("waybill.mv.db");
    try (Database db = Database.open(live)) {
      record(db);
      backup = live.backUp(db);
      early = Files.readAllBytes(live.file());
      record(db);
      Files.copy(live.file(), file);
      Files.copy(live.file().resolveSibling(DataFolder.MARK), file.resolveSibling(DataFolder.MARK));
    }
  }

  private static void record(Database db) {
    IntStream.range(0, 20)
        .forEach(
            n ->
                db.change(
                    sql -> ActivityEntry.record(sql, Instant.EPOCH, "admin", "tested", null)));
  }

  private int count(String table) {
    try (Database db = Database.open(new H2(file.getParent()))) {
      return db.read(sql -> sql.count("select count(*) as n from " + table));
    }
  }

  private void unzip(Path zip) throws IOException {
    try (FileSystem entries = FileSystems.newFileSystem(zip);
        Stream<Path> files = Files.list(entries.getPath("/"))) {
      for (Path entry : files.toList()) {
        Files.write(file.resolveSibling(entry.getFileName().toString()), Files.readAllBytes(entry));
      }
    }
  }

  private boolean wasRestored() {
    return new H2(file.getParent()).wasRestored();
  }

  @Test
  void anOlderCopyOfBothFilesIsTakenForARestore() throws IOException {
    assertThat(count("activity")).isEqualTo(40);
    unzip(backup);
    Files.delete(file.resolveSibling(DataFolder.RESTORED)); // as in a backup of schema 13

    assertThat(count("activity")).isEqualTo(20);
    assertThat(wasRestored()).isTrue();
  }

  @Test
  void aWholeFileOpens() {
    assertThat(count("activity")).isEqualTo(40);
    assertThat(wasRestored()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"half", "header alone", "empty", "zeros", "older"})
  void aDamagedOneIsRefusedAndLeftAsItIs(String damage) throws IOException {
    byte[] whole = Files.readAllBytes(file);
    byte[] damaged =
        switch (damage) {
          case "half" -> Arrays.copyOf(whole, whole.length / 2);
          case "header alone" -> Arrays.copyOf(whole, 8192);
          case "empty" -> new byte[0];
          case "zeros" -> new byte[whole.length];
          default -> early;
        };
    Files.write(file, damaged);

    for (int start = 0; start < 2; start++) {
      assertThatThrownBy(() -> count("activity"))
          .hasMessageContainingAll("would be lost", "restore a backup");
    }
    assertThat(file).hasBinaryContent(damaged);
  }

  @Test
  void oneWhoseCompactionWasCutOffStaysWhole() throws IOException {
    Map<String, String> oldest;
    try (MVStore store = new MVStore.Builder().fileName(file.toString()).readOnly().open()) {
      oldest =
          store.getLayoutMap().entrySet().stream()
              .filter(entry -> entry.getKey().startsWith("chunk."))
              .map(entry -> DataUtils.parseMap(entry.getValue()))
              .filter(chunk -> !"0".equals(chunk.get("livePages")))
              .min(Comparator.comparing(chunk -> DataUtils.readHexLong(chunk, "version", 0)))
              .orElseThrow();
    }
    int start = Integer.parseInt(oldest.get("block"), 16) * 4096;
    byte[] copy =
        Arrays.copyOfRange(
            Files.readAllBytes(file),
            start,
            start + Integer.parseInt(oldest.get("len"), 16) * 4096);
    Files.write(file, copy, StandardOpenOption.APPEND);

    for (int rows = 40; rows < 100; rows += 20) {
      assertThat(count("activity")).isEqualTo(rows);
      try (Database db = Database.open(new H2(file.getParent()))) {
        record(db);
      }
    }
  }

  @Test
  void aMissingOneIsRefused() throws IOException {
    Files.delete(file);
    assertThatThrownBy(() -> count("activity")).hasMessageContaining("is missing");
    assertThat(file).doesNotExist();
  }

  @Test
  void anOperatorCanGoOnWithWhatIsLeft() throws IOException {
    Files.write(file, early);
    Files.writeString(file.resolveSibling(DataFolder.MARK), "0\r\n");
    assertThat(count("activity")).isEqualTo(20);
    assertThat(wasRestored()).isTrue();
  }

  @Test
  void aBackupIsRestoredOverIt() throws IOException {
    unzip(backup);
    assertThat(count("activity")).isEqualTo(20);
  }

  @Test
  void soIsOneOfTheFirstRelease() throws IOException {
    Files.write(file.resolveSibling(DataFolder.MARK), DataFolder.markOf(1_000_000));
    unzip(Path.of("src/test/resources/databases/1.0.0.zip"));
    assertThat(count("run")).isPositive().isEqualTo(count("run"));
    assertThat(wasRestored()).isTrue();

    Files.write(file.resolveSibling(DataFolder.MARK), DataFolder.markOf(1_000_000));
    assertThatThrownBy(() -> count("run"))
        .as("from then on it is watched")
        .hasMessageContaining("lacks its last");
  }
}
