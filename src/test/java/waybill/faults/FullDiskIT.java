package waybill.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static waybill.testing.Patience.eventually;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Ci;
import waybill.testing.Http;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;
import waybill.testing.Packaged;

/** A limit on the process's file size stands for the full disk, since mounting one needs root. */
@OneDatabase
class FullDiskIT {
  @AutoClose private final Packaged world = new Packaged();

  @Test
  void intakeStopsSaysWhyLosesNothingAndResumes() {
    assumeTrue(new File("/usr/bin/prlimit").exists() || Ci.IS_ON, "there is no prlimit");
    world.unset("db.");
    Process process = world.start();
    long size = world.folder.resolve("data/waybill.mv.db").toFile().length();
    Packaged.run(
        "prlimit",
        "--pid",
        String.valueOf(process.pid()),
        "--fsize=" + (size + 600_000) + ":unlimited");

    List<Http.Got> answers = new ArrayList<>();
    do {
      world.mail.deliver(Mails.lead("n" + answers.size()));
      answers.add(world.admin().post("/api/flows/lead", "{'First':'" + "x".repeat(20_000) + "'}"));
    } while (answers.get(answers.size() - 1).status() == 202 && answers.size() < 500);
    world.mail.deliver(Mails.lead("while-full"));
    assertThat(answers.get(answers.size() - 1).status()).isEqualTo(503);
    eventually(() -> assertThat(world.log()).contains("File too large"));

    Packaged.run("prlimit", "--pid", String.valueOf(process.pid()), "--fsize=unlimited");
    eventually(() -> assertThat(world.anonymous().get("/q/health/ready").status()).isEqualTo(200));
    answers
        .subList(0, answers.size() - 1)
        .forEach(accepted -> assertThat(world.admin().outcome(accepted).status()).isEqualTo(200));
    eventually(
        () ->
            assertThat(
                    world.flowfinity.records().keySet().stream()
                        .filter(key -> key.endsWith("example.org")))
                .hasSize(answers.size() + 1));
  }

  /** {@code -Drounds=200} makes it long. */
  @Test
  void itRecoversEachTimeWithReadersAtWork() {
    assumeTrue(new File("/usr/bin/prlimit").exists() || Ci.IS_ON, "there is no prlimit");
    world.unset("db.");
    String pid = String.valueOf(world.start().pid());
    String lead = "{'First':'" + "x".repeat(20_000) + "'}";
    AtomicBoolean reading = new AtomicBoolean(true);
    Runnable reader =
        () -> {
          while (reading.get()) {
            world.admin().get("/api/runs?limit=100");
          }
        };
    List<CompletableFuture<Void>> readers =
        Stream.generate(() -> CompletableFuture.runAsync(reader, work -> new Thread(work).start()))
            .limit(4)
            .toList();
    List<Http.Got> accepted = new ArrayList<>();
    try {
      for (int round = Integer.getInteger("rounds", Ci.size(8, 2)); round > 0; round--) {
        eventually(
            () -> accepted.add(requireAccepted(world.admin().post("/api/flows/lead", lead))));
        // No write fits, wherever in the file it goes.
        Packaged.run(
            "prlimit",
            "--pid",
            pid,
            "--fsize="
                + (round % 2 == 0
                    ? 8192
                    : world.folder.resolve("data/waybill.mv.db").toFile().length())
                + ":unlimited");
        Http.Got answer = world.admin().post("/api/flows/lead", lead);
        for (; answer.status() == 202; answer = world.admin().post("/api/flows/lead", lead)) {
          accepted.add(answer);
        }
        assertThat(answer.status()).as(answer.body()).isEqualTo(503);
        Packaged.run("prlimit", "--pid", pid, "--fsize=unlimited");
      }
      eventually(
          () -> assertThat(world.anonymous().get("/q/health/ready").status()).isEqualTo(200));
    } finally {
      reading.set(false);
    }
    readers.forEach(CompletableFuture::join);

    accepted.forEach(each -> assertThat(world.admin().outcome(each).status()).isEqualTo(200));
  }

  private static Http.Got requireAccepted(Http.Got answer) {
    assertThat(answer.status()).isEqualTo(202);
    return answer;
  }
}
