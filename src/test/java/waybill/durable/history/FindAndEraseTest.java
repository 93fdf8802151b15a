package waybill.durable.history;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.db.Sql;
import waybill.testing.InProcess;
import waybill.testing.Mails;
import waybill.testing.Receiver;
import waybill.testing.Sheets;

class FindAndEraseTest {
  @AutoClose private final InProcess world = new InProcess();

  private long mailed(String name, String body, String... headers) {
    world.mail.deliver(Mails.mail(name, body, headers));
    eventually(
        () ->
            assertThat(world.runs("lead"))
                .anyMatch(run -> run.origin().key().equals(Mails.id(name))));
    world.settle();
    return world.runs("lead").get(0).id();
  }

  @Test
  void aLeadHasATitleAndAnOutcomeAndIsFoundByEitherItsValuesOrItsNumber() {
    world.start();
    long zoe =
        mailed(
            "a", "{'First':'Zoë','Last':'Müller','Phone':'555 0101','Company':'Nordlicht GmbH'}");
    long ink = mailed("b", "{'Company':'Ink ${body} & Co', 'First': null}");
    long held =
        mailed(
            "c",
            "Dear Nordlicht team, please call J=C3=BCrgen.",
            "Content-Transfer-Encoding: quoted-printable");
    assertThat(Stream.of(zoe, ink).map(world::run).map(run -> run.title() + ": " + run.outcome()))
        .containsExactly("Zoë Müller, Nordlicht GmbH: record 1", "Ink ${body} & Co: record 2");
    assertThat(world.found("nordLICHT")).containsExactly(held, zoe);
    assertThat(
            Stream.of("müller 0101", "<a@example.org>", "Run " + zoe, "#" + zoe).map(world::found))
        .containsOnly(List.of(zoe));
    assertThat(world.found("jürgen")).containsExactly(held);
    assertThat(world.found("Müller Ink")).isEmpty();
  }

  @Test
  void manyRunsAreFoundAcrossBlocksAndPages() {
    world.start();
    world.store().db().change(sql -> world.store().pauses().pause(sql, "lead"));
    List<Long> thirds = new ArrayList<>();
    for (int n = 0; n < 30; n++) {
      String prefix = "k" + n + "-";
      long first =
          world.submit(
              "lead",
              "{\"Last\": \"" + (n % 3 == 0 ? "Third" : "Other") + "\"}",
              IntStream.range(0, 50).mapToObj(k -> prefix + k).toArray(String[]::new));
      LongStream.range(first, first + (n % 3 == 0 ? 50 : 0)).forEach(id -> thirds.add(0, id));
    }
    assertThat(world.found("third")).isEqualTo(thirds);
  }

  @Test
  void anErasureTakesWholeWordsAcrossFieldsWithTheAlertsThatNamedTheRun() {
    world.flowfinity.answerFirst(
        Receiver.Answer.status(400, "x-error-message", "Okonkwo is locked"));
    world.start();
    long maria = mailed("a", "{'First':'Maria','Last':'Okonkwo'}");
    long alert = world.runs("alert").get(0).id();
    assertThat(world.alertText())
        .contains(
            "a@example.org: flowfinity answered 400: Okonkwo is locked\n    Maria Okonkwo, from sender@example.org\n");
    world.advanceUntil(maria, "done", Duration.ofMinutes(1));
    long other = mailed("b", "{'First':'Mariana','Last':'Okonkwo', 'Phone': '555 0102'}");
    long held = mailed("c", "No JSON from Maria Okonkwo.");
    Erasure erasure = world.waybill().api().erasure();

    assertThat(erasure.find("555 0102").finished()).containsExactly(other);
    Erasure.Found found = erasure.find("maria OKONKWO");
    assertThat(found.finished()).containsExactly(maria, alert);
    assertThat(found.unfinished()).containsExactly(held);
    assertThat(erasure.erase(List.of(maria, alert, held), List.of()))
        .containsExactlyInAnyOrder(maria, alert);

    assertThat(world.count("word_block where words like '% locked %'"))
        .as("the index, at once")
        .isZero();
    assertThat(world.run(maria).title()).isNull();
    assertThat(world.found("Okonkwo")).containsExactly(held, other);
    assertThat(erasure.find("Maria Okonkwo").finished()).isEmpty();
  }

  @Test
  void itAlsoTakesTheWorkbookThatTheLeadCameInAndAnAlertThatLacksTheWords() {
    world.set("lead.sheet-subject", "Fair");
    world.start();
    String rows =
        Sheets.row(1, "First name", "Last name", "Phone", "Company")
            + Sheets.row(2, "Ann", "Berg", "555 0177", "Ink")
            + Sheets.row(3, "Ann", "Goldberg", "1", "Ink");
    world.flowfinity.answer(
        call ->
            call.body().contains("0177") && world.alerts().isEmpty()
                ? Receiver.Answer.status(400)
                : world.flowfinity.normally(call));
    world.mail.deliver(Sheets.mail("fair", "Fair", "", "leads.xlsx", Sheets.workbook("0", rows)));
    eventually(() -> assertThat(world.alerts()).isNotEmpty());
    long berg = world.found("Berg").get(0);
    long alert = world.runs("alert").get(0).id();
    world.advanceUntil(berg, "done", Duration.ofMinutes(1));
    Erasure.Found found = world.waybill().api().erasure().find("555 0177");
    assertThat(found.related()).containsExactly(alert);
    assertThat(found.excerpts())
        .containsEntry(world.runs("lead-sheet").get(0).id(), "Ann | Berg | 555 0177 | Ink");
    assertThat(found.finished()).hasSize(3).contains(berg);
  }

  @Test
  void aNodeThatReadARunBeforeItsErasureCannotWriteItsWordsBack() {
    world.start();
    long run = mailed("a", Mails.SAMPLE);
    assertThat(world.found("Smith")).containsExactly(run);
    Predicate<Sql> late =
        world
            .store()
            .db()
            .read(sql -> WordBlock.read(sql, 0))
            .replacing(Map.of(run, Set.of("smith")));
    world.waybill().api().erasure().erase(List.of(run), List.of());
    assertThat(world.store().db().<Boolean>write(late::test)).isFalse();
    assertThat(world.found("Smith")).isEmpty();
  }

  @Test
  void aSearchIgnoresAccentsAndAnErasureDoesNot() {
    world.start();
    long zoe = mailed("a", "{'First':'Zoë','Last':'Bergström'}");
    long plain = mailed("b", "{'First':'Zoe','Last':'Bergstrom'}");
    assertThat(Stream.of("zoe bergstrom", "Zoë BERGSTRÖM").map(world::found))
        .containsOnly(List.of(plain, zoe));
    assertThat(world.waybill().api().erasure().find("Zoë Bergström").finished())
        .containsExactly(zoe);
  }
}
