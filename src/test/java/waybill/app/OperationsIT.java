package waybill.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.testing.Http;
import waybill.testing.Mails;
import waybill.testing.Packaged;
import waybill.testing.Receiver;

class OperationsIT {
  @AutoClose private final Packaged world = new Packaged();

  @Test
  void aBackupTakenUnderLoadRestoresWhole() throws IOException {
    world.unset("db.");
    world.flowfinity.answer(call -> Receiver.Answer.status(400));
    world.start();
    IntStream.range(0, 100).forEach(n -> world.admin().post("/api/flows/lead", Mails.SAMPLE));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(world.url() + "/api/backup"))
            .POST(HttpRequest.BodyPublishers.noBody())
            .header("Authorization", Http.basicHeader("admin", Packaged.ADMIN_PASSWORD))
            .build();
    byte[] backup =
        HttpClient.newHttpClient()
            .sendAsync(request, HttpResponse.BodyHandlers.ofByteArray())
            .join()
            .body();
    world.stop();

    Path restored = Files.createDirectory(world.folder.resolve("restored"));
    try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(backup))) {
      for (ZipEntry file = zip.getNextEntry(); file != null; file = zip.getNextEntry()) {
        Files.copy(zip, restored.resolve(file.getName()));
      }
    }
    world.set("data-dir", restored);
    world.flowfinity.recover();
    world.start();

    eventually(() -> assertThat(world.flowfinity.records()).hasSize(100));
  }

  @Test
  void metricsJsonLogsAndErasureWork() {
    world.set("metrics.token", "a-token-for-prometheus");
    world.mail.deliver(
        Mails.mail(
            "person",
            Base64.getEncoder().encodeToString("{'Last':'Quillfeather'}".getBytes(UTF_8)),
            "Content-Transfer-Encoding: base64"));
    world.mail.deliver(Mails.mail("held", "Quillfeather"));
    world.mail.deliver(Mails.lead("other"));
    world.start("-Dquarkus.log.console.json.enabled=true");
    Http scraper = world.anonymous().with("Authorization", "Bearer a-token-for-prometheus");

    eventually(
        () ->
            assertThat(scraper.get("/q/metrics").body())
                .contains(
                    "waybill_unfinished_runs{flow=\"lead\",state=\"held\"} 1.0\n",
                    "waybill_ended_runs_total{flow=\"lead\",state=\"done\"} 2.0\n")
                .contains(
                    "waybill_attempts_total{outcome=\"done\",step=\"lead-post\"} 2.0\n",
                    "waybill_ended_runs_total{flow=\"alert\",state=\"done\"} 1.0\n",
                    "waybill_oldest_run_age_seconds{flow=\"lead\"}")
                .containsPattern(
                    "waybill_mailbox_last_poll_timestamp_seconds\\{mailbox=\"imap/INBOX\"} \\d\\.\\d+E9"));
    assertThat(scraper.get("/api/runs").status()).isEqualTo(403);
    eventually(() -> assertThat(world.log()).contains("no JSON"));
    assertThat(
            world
                .log()
                .lines()
                .filter(line -> line.contains("no JSON"))
                .map(line -> Json.parse(line).at("/mdc/run").asText()))
        .containsExactly("2");

    assertThat(
            world
                .admin()
                .post("/api/erasures", "{'text':'quillFEATHER', 'preview':'true'}")
                .status())
        .isEqualTo(422);
    assertThat(
            world.admin().post("/api/erasures", "{'text':'quillFEATHER', 'preview':true}").body())
        .as("the lead, and the alert about the held one")
        .matches(
            "\\{\"erased\":0,.*\"matched\":.*Quillfeather.*\"unfinished\":\\[2],\"runs\":\\[1,\\d+],\"kept\":.*");
    assertThat(world.admin().post("/api/erasures", "{'text':'quillFEATHER', 'runs':[]}").body())
        .startsWith("{\"erased\":0,");
    assertThat(world.admin().post("/api/erasures", "{'text':'quillFEATHER'}").body())
        .contains("{\"erased\":2,", "\"unfinished\":[2],\"runs\":[1,");
    assertThat(
            world.admin().get("/api/runs/1").body()
                + world.admin().get("/api/runs/1/result").body())
        .contains("person@example.org")
        .doesNotContain("Quillfeather", "sender@");
    assertThat(world.admin().get("/api/runs/3").body()).contains("other");
  }
}
