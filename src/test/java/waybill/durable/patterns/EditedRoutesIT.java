package waybill.durable.patterns;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static waybill.testing.Patience.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.base.Json;
import waybill.testing.Certificates;
import waybill.testing.Http;
import waybill.testing.Link;
import waybill.testing.MailServer;
import waybill.testing.Mails;
import waybill.testing.Packaged;
import waybill.testing.Receiver;

/** Routes that the build has never seen, which a native binary must run as the JVM does. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class EditedRoutesIT {
  private static final Path ROUTES = Path.of("src/test/resources/edited");

  @AutoClose private final Packaged world = new Packaged();
  private final Receiver service = world.own(new Receiver(Clock.systemUTC()));
  private final MailServer popped = world.own(new MailServer(false));

  @BeforeAll
  void start() throws IOException, GeneralSecurityException {
    for (String file : List.of("patterns.camel.yaml", "stock.camel.yaml", "zones.camel.xml")) {
      world.route(file, Files.readString(ROUTES.resolve(file)));
    }
    service.answer(
        call ->
            call.path().equals("/missing")
                ? Receiver.Answer.status(404)
                : new Receiver.Answer(
                    200,
                    Map.of("Content-Type", "text/plain; charset=utf-8"),
                    "noted " + call.body()));
    world.mail.folder("Stock");
    popped.setPassword("plain");
    world.set(
        "plain.url",
        service.url(),
        "secure.url",
        Link.secured(world, service, "localhost"),
        "pop.port",
        popped.pop3Port());
    world.start(Certificates.trust());
  }

  private Http.Got resultOf(String flow, String json) {
    Http.Got accepted = world.admin().post("/api/flows/" + flow, json);
    String run = "/api/runs/" + accepted.json().path("id").asText();
    eventually(
        () ->
            assertThat(
                    world.admin().get(run).json().path("state").asText()
                        + world.admin().get(run).json().findValuesAsText("outcome"))
                .containsPattern("^done|retry|held"));
    assertThat(world.admin().get(run).json().path("state").asText())
        .as(() -> world.admin().get(run).body())
        .isEqualTo("done");
    return world.admin().get(run + "/result");
  }

  private static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  @Test
  void everyKeptPatternWorks() throws IOException {
    String written =
        Files.readString(ROUTES.resolve("patterns.camel.yaml"))
            + Files.readString(ROUTES.resolve("stock.camel.yaml"));
    // A processor is Java code, which no edit can add.
    assertThat(PatternTable.KEPT.keySet())
        .filteredOn(name -> !written.contains("- " + name + ":"))
        .containsExactly("process");

    assertThat(
            texts(
                resultOf(
                        "patterns",
                        Json.text(
                            Json.of(Map.of("name", "Renée a", "items", List.of("c", "b", "a")))))
                    .json()))
        .containsExactly(
            "name=RENÉE A",
            "size=3",
            "number=7",
            "split=[\"a\",\"bb\",\"c\"]",
            "multicast=one+two",
            "loop=one+two01",
            "choice=2 2024",
            "bean=3.0",
            "caught=for RENÉE A",
            "validate=refused",
            "onException=by reference",
            "Ren%3C%C3%A9%3Ee%20%3Ca%3E");
    assertThat(
            resultOf("patterns", "{\"name\":\"stop\", \"items\":[\"a\"]}")
                .json()
                .path("name")
                .asText())
        .isEqualTo("stop");
    world.admin().post("/api/flows/patterns", "{\"name\":\"rollback\", \"items\":[\"a\"]}");
    eventually(() -> assertThat(world.log()).contains("step patterns-end failed: rolled back"));
  }

  @Test
  void camelsOwnComponentsWork() {
    String note = "noted hello 2 2024-07-01 refused 404 by reference";
    assertThat(resultOf("stock", "{\"text\":\"hello\"}").body()).isEqualTo(note);
    assertThat(world.mail.sentTo("notes@example.com"))
        .extracting(sent -> sent.text().strip())
        .containsExactly(note);

    world.mail.deliver("Stock", Mails.mail("imap", "by-imap").getBytes(UTF_8), Instant.now());
    popped.deliver(Mails.mail("pop", "by-pop3"));
    eventually(() -> assertThat(world.log()).contains("Stock mail by-imap", "Stock mail by-pop3"));
  }

  @Test
  void everyTimeZoneIsKnown() {
    List<String> zones =
        ZoneId.getAvailableZoneIds().stream().filter(zone -> zone.contains("/")).sorted().toList();
    DateTimeFormatter format = DateTimeFormatter.ofPattern("EEE d MMM HH:mm XXX VV", Locale.ROOT);

    assertThat(texts(resultOf("zones", Json.text(Json.of(Map.of("zones", zones)))).json()))
        .hasSizeGreaterThan(500)
        .isEqualTo(
            zones.stream()
                .map(
                    zone ->
                        format
                            .withZone(ZoneId.of(zone))
                            .format(Instant.parse("2024-07-01T12:00:00Z")))
                .toList());
  }

  @Test
  void aMailInEveryCharsetBecomesItsRecord() {
    Map<String, String> names = new TreeMap<>();
    for (Charset charset : Charset.availableCharsets().values()) {
      Stream.of("山", "한", "Ж", "λ", "ש", "ع", "ก", "é")
          .filter(
              letter ->
                  charset.isRegistered()
                      && charset.canEncode()
                      && charset.newEncoder().canEncode("{'Last':'" + letter + "'}"))
          .findFirst()
          .ifPresent(
              letter -> {
                String name = "charset-" + charset.name();
                names.put(Mails.id(name), letter);
                world.mail.deliver(
                    Mails.mail(
                        name,
                        Base64.getEncoder()
                            .encodeToString(("{'Last':'" + letter + "'}").getBytes(charset)),
                        "Content-Type: text/plain; charset=" + charset.name(),
                        "Content-Transfer-Encoding: base64"));
              });
    }

    assertThat(names).hasSizeGreaterThan(80);
    eventually(
        () ->
            assertThat(
                    world
                        .admin()
                        .get("/api/runs?flow=lead&limit=1000")
                        .json()
                        .path("runs")
                        .findValuesAsText("state"))
                .hasSameSizeAs(names.keySet())
                .doesNotContain("pending"));
    Map<String, String> records = new TreeMap<>();
    world
        .flowfinity
        .records()
        .forEach((key, record) -> records.put(key, record.path("LastName").asText()));
    assertThat(records).containsAllEntriesOf(names);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bean: {beanType: java.time.MonthDay, method: now} | java.time.MonthDay",
        "bean: {beanType: java.util.concurrent.ThreadLocalRandom, method: current} | java.util.concurrent.ThreadLocalRandom",
        "doTry: {steps: [{log: x}, {doCatch: {exception: [java.rmi.NotBoundException], steps: [{log: x}]}}]} | java.rmi.NotBoundException",
        "multicast: {aggregationStrategy: \"#class:org.apache.camel.builder.FlexibleAggregationStrategy\", steps: [{log: x}]} | FlexibleAggregationStrategy",
        "convertBodyTo: {type: java.util.StringJoiner} | java.util.StringJoiner",
        "throwException: {exceptionType: java.rmi.server.ServerCloneException, message: x} | java.rmi.server.ServerCloneException",
        "to: sql:select 1?dataSource=#invoices&outputClass=java.util.Date | outputClass"
      })
  void theBinaryRefusesByNameWhatOnlyTheJvmCanDo(String step, String name) throws IOException {
    assumeTrue(Packaged.isNative());
    try (Packaged other = new Packaged()) {
      other.route(
          "own.camel.yaml",
          "- from:\n    uri: durable:own?api=true\n    steps:\n      - " + step + "\n");

      assertThat(other.exitOf("check")).isOne();
      assertThat(other.log()).contains(name, "own.camel.yaml, line 4", "native binary");
    }
  }
}
