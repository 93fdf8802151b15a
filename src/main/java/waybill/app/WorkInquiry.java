package waybill.app;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import waybill.base.BackgroundTasks;
import waybill.base.Json;
import waybill.connect.account.ConnectionProbe;
import waybill.durable.db.Database;
import waybill.durable.db.DatabaseEngine;
import waybill.durable.db.H2;
import waybill.durable.queue.StoredNames;
import waybill.durable.queue.StoredWork;

/**
 * How {@code check} learns of the work in an embedded database that the running service has locked.
 * It leaves an empty file in the data folder, and the service answers with another.
 */
record WorkInquiry(Path folder) {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final Duration UNHEARD = Duration.ofSeconds(5);

  /** The stored work, or nothing if there is no database yet. */
  static Optional<StoredWork> in(DatabaseEngine engine)
      throws SQLException, IOException, InterruptedException {
    try {
      return engine.peek(StoredWork::read);
    } catch (SQLException e) {
      if (engine instanceof H2 embedded && H2.isInUse(e)) {
        return Optional.of(new WorkInquiry(embedded.folder()).ask());
      }
      throw e;
    }
  }

  private Path question() {
    return folder.resolve("check.question");
  }

  private Path answer() {
    return folder.resolve("check.answer");
  }

  private StoredWork ask() throws IOException, InterruptedException {
    Files.deleteIfExists(answer());
    Files.write(question(), new byte[0]);
    try {
      long start = System.nanoTime();
      while (!Files.exists(answer())) {
        if (System.nanoTime() - start > (Files.exists(question()) ? UNHEARD : PATIENCE).toNanos()) {
          throw new ConnectionProbe.Unsure(
              "the running service does not say what it has. Stop it, and check again");
        }
        Thread.sleep(50);
      }
      return parse(Json.parse(Files.readString(answer())));
    } finally {
      Files.deleteIfExists(question());
      Files.deleteIfExists(answer());
    }
  }

  /** The service's side. */
  BackgroundTasks.Duty answerer(Database db) {
    return now -> {
      try {
        if (Files.deleteIfExists(question())) {
          Path draft =
              Files.writeString(
                  folder.resolve("check.draft"), Json.text(json(db.read(StoredWork::read))));
          Files.move(draft, answer(), StandardCopyOption.ATOMIC_MOVE);
        }
        return Optional.empty();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  private static JsonNode json(StoredWork work) {
    Function<List<StoredWork.Runs>, Object> rows =
        all ->
            all.stream()
                .map(runs -> List.<Object>of(runs.step(), runs.routes(), runs.count()))
                .toList();
    return Json.of(
        List.of(
            work.names().steps(),
            work.names().flows(),
            rows.apply(work.needed()),
            rows.apply(work.halfDone())));
  }

  private static StoredWork parse(JsonNode json) {
    Function<JsonNode, Set<String>> names =
        list -> new TreeSet<>(list.valueStream().map(JsonNode::asText).toList());
    Function<JsonNode, List<StoredWork.Runs>> runs =
        list ->
            list.valueStream()
                .map(
                    row ->
                        new StoredWork.Runs(
                            row.path(0).asText(), row.path(1).asText(), row.path(2).asInt()))
                .toList();
    return new StoredWork(
        new StoredNames(names.apply(json.path(0)), names.apply(json.path(1))),
        runs.apply(json.path(2)),
        runs.apply(json.path(3)));
  }
}
