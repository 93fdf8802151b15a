package waybill.connect.mailbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static waybill.testing.Patience.eventually;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.GraphMail;
import waybill.testing.InProcess;
import waybill.testing.Mails;
import waybill.testing.Receiver.Answer;

/** What only Microsoft Graph does to a mailbox route. */
class GraphHabitsTest {
  @AutoClose private final InProcess world = new InProcess();
  private final GraphMail graph = world.own(new GraphMail(world.clock));

  @BeforeEach
  void useGraph() {
    graph.serve(world, "imap");
  }

  private String deliver(String name) {
    return graph.deliver(Mails.lead(name), world.clock.instant(), false);
  }

  private void awaitLeads(String... names) {
    eventually(
        () ->
            assertThat(world.flowfinity.records())
                .containsOnlyKeys(Stream.of(names).map(Mails::id).toList()));
  }

  @Test
  void aMailThatCannotBeFetchedIsNamedAndBlocksNothingAndIsTakenLater() {
    deliver("signed");
    deliver("after");
    graph.answer(
        call ->
            call.path().endsWith("0%2Bx%3D/$value")
                ? GraphMail.error(500, "ErrorMimeContentConversionFailed")
                : graph.normally(call));
    world.start();
    awaitLeads("after");
    eventually(
        () -> {
          world.advance(Duration.ofSeconds(2));
          assertThat(world.alertText())
              .contains(Mails.id("signed"), "ErrorMimeContentConversionFailed");
        });
    assertThat(graph.calls())
        .allMatch(call -> call.method().equals("GET") || call.path().equals("/token"));

    graph.recover();
    world.restart();
    awaitLeads("after", "signed");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 401, 429, 503})
  void anOutageInTheMiddleOfAPageGivesUpNoMail(int status) {
    AtomicInteger fetches = new AtomicInteger();
    graph.answer(
        call ->
            call.path().endsWith("$value") && List.of(2, 3, 4).contains(fetches.incrementAndGet())
                ? Answer.status(status, status == 429 ? "Retry-After" : "X", "0.3")
                : graph.normally(call));
    Stream.of("a", "b", "c").forEach(this::deliver);
    world.start();

    awaitLeads("a", "b", "c");
  }

  @Test
  void takenMailIsMovedAndMailThatComesBackOrIsListedLateStartsNothing() {
    world.set("imap.move-to", "Done");
    String taken = deliver("a");
    graph.move(deliver("deleted"), "bin");
    world.start();
    eventually(() -> assertThat(graph.folderOfEach()).containsExactly("Done", "bin"));
    graph.move(taken, "inbox");
    graph.deliver(Mails.lead("late"), world.clock.instant().minusSeconds(600), true);
    deliver("b");

    awaitLeads("a", "b");
    assertThat(world.flowfinity.calls()).hasSize(2);
  }

  @Test
  void subjectsAreNotKeptAndANewPassAsksForThem() {
    graph.deliver(Mails.lead("old"), world.clock.instant().minusSeconds(600), true);
    deliver("a");
    world.start();
    awaitLeads("a");
    world.advance(Duration.ofDays(2));
    eventually(() -> assertThat(world.count("graph_mail where listing is not null")).isZero());
    world.set("imap.since", "2001-01-01");
    world.restart();

    awaitLeads("a", "old");
  }

  @ParameterizedTest
  @CsvSource({
    "/v1.0, 403, ErrorAccessDenied, the app lacks the permission Mail.",
    "/v1.0, 404, ErrorInvalidUser, it has no mailbox leads@example.com",
    "/token, 401, AADSTS7000222, the client secret has expired"
  })
  void aCheckNamesWhatIsWrong(String path, int status, String code, String told) {
    graph.serve(world, "smtp");
    graph.answer(
        call ->
            !call.path().startsWith(path)
                ? graph.normally(call)
                : path.equals("/token")
                    ? Answer.json(
                        status,
                        Map.of(
                            "error",
                            "invalid_client",
                            "error_description",
                            code + ": The keys are expired."))
                    : GraphMail.error(status, code));
    world.start();

    assertThat(world.waybill().probes())
        .filteredOn(probe -> probe.name().contains("Graph"))
        .hasSize(2)
        .allSatisfy(
            probe ->
                assertThat(probe.explain().apply(catchThrowable(probe.test()::call)))
                    .contains(told));
  }

  @Test
  void aCheckShowsThatMailCannotBeMoved() {
    world.set("imap.move-to", "Done");
    graph.answer(
        call ->
            call.path().endsWith("/move")
                ? GraphMail.error(403, "ErrorAccessDenied")
                : graph.normally(call));
    world.start();

    assertThat(world.waybill().probes())
        .filteredOn(probe -> probe.name().contains("INBOX"))
        .singleElement()
        .satisfies(
            probe ->
                assertThat(probe.explain().apply(catchThrowable(probe.test()::call)))
                    .contains("Mail.Read"));
  }
}
