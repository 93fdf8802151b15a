package waybill.flows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.data.text.MailView;
import waybill.durable.journal.RequestPreview;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunRestarter;
import waybill.testing.InProcess;
import waybill.testing.Receiver;
import waybill.testing.Sheets;

/** What a person sees before a correction, and when one is refused. */
class CorrectionsTest {
  @AutoClose private final InProcess world = new InProcess();

  private RequestPreview.Result preview(long run, String json) {
    return RequestPreview.of(
        world.camel(),
        world.run(run),
        RunRestarter.asCorrection(
            Payload.json(json),
            world
                .store()
                .db()
                .read(sql -> new RunRestarter(world.store()).input(sql, run, false))
                .orElseThrow()));
  }

  private boolean correct(long run, String json) {
    boolean taken =
        world
            .store()
            .db()
            .write(sql -> new RunRestarter(world.store()).restart(sql, run, Payload.json(json)));
    world.settle();
    return taken;
  }

  @Test
  void aBadRowIsOfferedAsItsFieldsAndItsPreviewIsTheRequestThatIsSent() {
    world.set("lead.sheet-subject", "Fair");
    world.start();
    world.mail.deliver(
        Sheets.mail(
            "fair",
            "Fair",
            "",
            "a.csv",
            "First name,Last name,Phone,Company\nBob,Lee,555,Ink,Inc\nTotal:,2 contacts,,\n"
                .getBytes(UTF_8)));
    eventually(() -> assertThat(world.runs("lead-bad-row")).hasSize(2));
    world.settle();
    long row = world.runs("lead-bad-row").get(1).id();
    String offered =
        MailView.draftOf(
            world
                .store()
                .db()
                .read(sql -> new RunRestarter(world.store()).input(sql, row, true))
                .orElseThrow());
    assertThat(world.runs("lead-sheet").get(0).outcome()).isEqualTo("2 rows, 2 of them held");
    assertThat(world.run(row).title()).isEqualTo("Row 2: Bob | Lee | 555 | Ink | Inc");

    assertThat(preview(row, "{}").verdict())
        .contains("stuck again: the JSON has none of the fields");
    assertThat(preview(row, offered.replace("Last", "Lsat")).body()).contains("\"LastName\":null");
    String shown = preview(row, offered).body();
    assertThat(world.flowfinity.calls()).isEmpty();
    assertThat(world.runs("lead")).isEmpty();

    assertThat(correct(row, "{}")).isTrue();
    assertThat(world.run(row).state()).isEqualTo("held");
    assertThat(correct(row, offered)).isTrue();
    assertThat(world.flowfinity.calls())
        .singleElement()
        .satisfies(call -> assertThat(call.body()).isEqualTo(shown).contains("Lee"));
  }

  @Test
  void aPreviewEndsBeforeAnythingThatHasAnEffect() {
    world.route(
        "own.camel.yaml",
        """
        - from:
            uri: durable:own?api=true
            steps:
              - filter: {jq: .ok != true, steps: [to: "run:hold?cause=no"]}
              - to: store:put?key=seen
              - to: outbox:note?to=ann@example.org&subject=Hello
        """);
    world.start();
    long run = world.submit("own", "{}", "a");
    world.settle();

    assertThat(preview(run, "{\"ok\": true}").verdict()).contains("as far as store:");
    assertThat(world.count("store_entry")).isZero();
    assertThat(world.mail.sentTo("ann@example.org")).isEmpty();
  }

  @Test
  void aPreviewShowsTheMethodAndThePathOrWhyThereIsNone() {
    world.set("crm.url", world.flowfinity.url() + "/hooks/T0P");
    world.route(
        "own.camel.yaml",
        """
        - from:
            uri: durable:own?api=true
            steps:
              - setVariable: {name: id, jq: .id}
              - to: destination:crm?method=PUT&path=/people/{id}&query=notify=no
        """);
    world.start();
    long run = world.submit("own", "{}", "a");
    world.settle();

    assertThat(preview(run, "{\"id\": \"a/b\"}").verdict())
        .startsWith("The first call is PUT /people/a%2Fb?notify=no to crm,");
    assertThat(preview(run, "{\"di\": 7}").verdict()).contains("stuck again", "id");
    assertThat(world.flowfinity.calls()).isEmpty();
  }

  /** A status of 0 stands for a reply that is lost. */
  @ParameterizedTest
  @CsvSource({"0, false", "504, false", "500, true", "400, true"})
  void aLeadThatMayHaveArrivedTakesNoCorrection(int status, boolean taken) throws IOException {
    world.flowfinity.answer(call -> Receiver.Answer.status(status));
    world.withInstantRedelivery();
    world.start();
    long run = world.submit("lead", "{\"Last\": \"Old\"}", "a");
    world.settle();

    assertThat(correct(run, "{\"Last\": \"New\"}")).isEqualTo(taken);
  }
}
