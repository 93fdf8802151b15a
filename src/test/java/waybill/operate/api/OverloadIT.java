package waybill.operate.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.base.Digest;
import waybill.testing.Http;
import waybill.testing.Mails;
import waybill.testing.Packaged;
import waybill.testing.Session;

/** Requests that are too large, too many or never finished, under the launcher's heap. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OverloadIT {
  private static final int MB = 1 << 20;

  @AutoClose private final Packaged world = new Packaged();

  @AutoClose("shutdownNow")
  private final ExecutorService callers = Executors.newCachedThreadPool();

  @BeforeAll
  void start() {
    world.start();
  }

  @AfterEach
  void theServiceStillWorks() {
    eventually(() -> assertThat(world.anonymous().get("/q/health/ready").status()).isEqualTo(200));
    Http admin = world.admin();
    assertThat(admin.outcome(admin.post("/api/flows/lead", Mails.SAMPLE)).status()).isEqualTo(200);
  }

  private <T> List<T> atOnce(int count, Supplier<T> request) {
    return Stream.generate(() -> CompletableFuture.supplyAsync(request, callers))
        .limit(count)
        .toList()
        .stream()
        .map(CompletableFuture::join)
        .toList();
  }

  /** Sends the head of a post, with these headers, and that much of its body. */
  private Socket begin(String headers, String body) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), world.port);
    socket.setSoTimeout(50_000);
    socket
        .getOutputStream()
        .write(
            ("POST /api/flows/lead HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nAuthorization: "
                    + world.admin().headers().get("Authorization")
                    + "\r\n"
                    + headers
                    + "\r\n\r\n"
                    + body)
                .getBytes(UTF_8));
    return socket;
  }

  private static int status(Socket socket) throws IOException {
    return Integer.parseInt(
        new String(socket.getInputStream().readNBytes("HTTP/1.1 200".length()), UTF_8)
            .substring("HTTP/1.1 ".length()));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Content-Length: 1048577",
        "Content-Length: 9000000\r\nExpect: 100-continue",
        "Content-Length: 5000000000"
      })
  void aBodyThatIsSaidToBeTooLargeIsRefusedBeforeItComes(String headers) throws IOException {
    try (Socket socket = begin(headers, "")) {
      assertThat(status(socket)).isEqualTo(413);
    }
  }

  @Test
  void aBodyWithoutALengthIsRefusedAtTheLimit() throws IOException {
    try (Socket socket =
        begin(
            "Transfer-Encoding: chunked",
            Integer.toHexString(MB + 1) + "\r\n" + " ".repeat(MB + 1) + "\r\n")) {
      assertThat(status(socket)).isEqualTo(413);
    }
  }

  @Test
  void aCallerWhoAsksFirstIsToldToGoOn() throws IOException {
    try (Socket socket =
        begin("Expect: 100-continue\r\nContent-Length: " + Mails.SAMPLE.length(), "")) {
      assertThat(new String(socket.getInputStream().readNBytes(25), UTF_8))
          .isEqualTo("HTTP/1.1 100 Continue\r\n\r\n");
      socket.getOutputStream().write(Mails.SAMPLE.getBytes(UTF_8));
      assertThat(status(socket)).isEqualTo(202);
    }
  }

  @Test
  void unfinishedPostsBlockNobody() throws IOException {
    for (int n = 0; n < 250; n++) {
      world.own(begin("Content-Length: 1000", "{"));
    }
    assertThat(world.admin().post("/api/flows/lead", Mails.SAMPLE).status()).isEqualTo(202);
  }

  @Test
  void eachOfManyLargePostsIsTakenOrToldToComeAgain() {
    String lead = "{'Last':'Large', 'Notes':'" + "x".repeat(MB - 100) + "'}";

    List<Http.Got> answers = atOnce(200, () -> world.admin().post("/api/flows/lead", lead));

    assertThat(answers).extracting(Http.Got::status).contains(202).isSubsetOf(202, 503);
    assertThat(answers)
        .filteredOn(got -> got.status() == 503)
        .allMatch(got -> got.header("Retry-After") != null);
    long accepted = answers.stream().filter(got -> got.status() == 202).count();
    eventually(
        () ->
            assertThat(world.flowfinity.values("LastName"))
                .filteredOn("Large"::equals)
                .hasSize((int) accepted));
  }

  @Test
  void manyMayLookAtTheLargestMailAndOneMayCorrectItAtLength() {
    world.mail.deliver(Mails.mail("largest", ("x".repeat(998) + "\r\n").repeat(24_000)));
    String held = "/api/runs?state=held&q=largest";
    eventually(() -> assertThat(world.admin().get(held).json().path("runs")).hasSize(1));
    String page = "/console/runs/" + world.admin().get(held).json().at("/runs/0/id").asText();
    Session session = Session.of(world);

    assertThat(atOnce(12, () -> session.pages().get(page).status()))
        .contains(200)
        .isSubsetOf(200, 503);

    String json = "{'Last':'Corrected', 'Notes':'" + "é".repeat(400_000) + "'}";
    assertThat(session.submit(page + "/correction", "json", json).status()).isEqualTo(200);
    assertThat(
            session.submit(page + "/correction", "json", json, "shown", Digest.of(json)).status())
        .isEqualTo(303);
    eventually(() -> assertThat(world.flowfinity.values("LastName")).contains("Corrected"));
  }
}
