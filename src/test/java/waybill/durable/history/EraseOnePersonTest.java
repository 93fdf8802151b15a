package waybill.durable.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.base.NamedFile;
import waybill.testing.InProcess;
import waybill.testing.Sheets;

/** An erasure finds the person in any row that Waybill stores, and nobody else. */
class EraseOnePersonTest {
  private static final String OTHERS =
      "First name,Last name,Phone,Company\nJohanna,Meier,555 0101,Ink\nLars,Bergström,555 0102,Bau\n";

  @AutoClose private final InProcess world = new InProcess();

  @BeforeEach
  void start() {
    world.set("lead.sheet-subject", "Fair");
    world.start();
  }

  private long sheet(String file, byte[] content) {
    int before = world.runs("lead-sheet").size();
    world.mail.deliver(Sheets.mail("sheet" + before, "Fair", "Attached.", file, content));
    eventually(() -> assertThat(world.runs("lead-sheet")).hasSize(before + 1));
    world.settle();
    return world.runs("lead-sheet").get(0).id();
  }

  private Erasure.Found find() {
    return world.waybill().api().erasure().find("Johanna Bergström");
  }

  @Test
  void aRowOfAHeldFileIsFoundAndShownWhateverItsFormat() {
    String csv = "Who;Firm\n\"Johanna\nBergström\";Nord AB\nAnn;Ink\n";
    List<Long> held =
        List.of(
            sheet("a.csv", csv.getBytes(UTF_8)),
            sheet("b.csv", csv.getBytes(Charset.forName("windows-1252"))),
            sheet("c.csv", ("\uFEFF" + csv).getBytes(StandardCharsets.UTF_16LE)),
            sheet(
                "d.xlsx",
                Sheets.workbook(
                    "0", Sheets.row(1, "Who"), Sheets.row(1, "Johanna", "Bergström", "Nord AB"))));

    assertThat(find().unfinished()).containsAll(held);
    assertThat(held.stream().map(find().excerpts()::get))
        .allSatisfy(
            excerpt ->
                assertThat(excerpt)
                    .contains("Johanna", "Bergström", "Nord AB")
                    .doesNotContain("Ink"));
    assertThat(find().unreadable()).isEmpty();
  }

  @Test
  void herTwoNamesInDifferentRowsAreNotHer() {
    sheet("a.csv", OTHERS.getBytes(UTF_8));
    sheet("b.txt", OTHERS.getBytes(UTF_8));
    sheet(
        "c.xlsx",
        Sheets.workbook(
            "0", Sheets.row(1, "Johanna", "Meier") + Sheets.row(2, "Lars", "Bergström")));
    String two =
        "[{\"First\": \"Johanna\", \"Last\": \"Meier\"}, {\"First\": \"Lars\", \"Last\": \"Bergström\"}]";
    world.submit("lead", two, "list");
    world.submit("lead", "[\"Johanna Meier\", \"Lars Bergström\"]", "texts");
    world.submit(
        "lead",
        "{\"a\": {\"n\": \"Johanna Meier\"}, \"b\": {\"n\": \"Lars Bergström\"}}",
        "by-key");
    world.submit("lead", two.replace("]", ""), "cut-off");
    world.settle();

    assertThat(find().excerpts()).isEmpty();
    assertThat(world.waybill().api().erasure().find("Lars Bergström").excerpts()).hasSize(9);
  }

  @Test
  void aFileInJsonIsReadAndOneThatCannotBeReadIsNamed() {
    long pdf = sheet("a.pdf", "%PDF-1.4 packed".getBytes(UTF_8));
    long broken = sheet("b.xlsx", "PK\3\4 not a workbook".getBytes(UTF_8));
    long upload =
        world.submit(
            "lead",
            Json.text(
                new NamedFile("a.csv", "text/csv", "Johanna,Bergström".getBytes(UTF_8)).toJson()),
            "file");
    long cells = world.submit("lead", "[[\"Johanna\", \"Bergström\", \"Nord AB\"]]", "cells");
    long fields =
        world.submit(
            "lead",
            "{\"first\": {\"value\": \"Johanna\"}, \"last\": {\"value\": \"Bergström\"}}",
            "fields");
    world.settle();

    assertThat(find().excerpts()).containsOnlyKeys(upload, cells, fields);
    assertThat(find().unreadable()).containsExactly(pdf, broken);
  }

  @Test
  void halfOfADoubleNameIsAnotherPerson() {
    long other =
        world.submit("lead", "{\"First\": \"Anna-Johanna\", \"Last\": \"Bergström\"}", "a");
    world.submit("lead", "{\"First\": \"Johanna\", \"Last\": \"Bergström-Meier\"}", "b");
    long file = world.submit("lead", "{\"Company\": \"Offer-Johanna-Bergström.pdf\"}", "c");
    long joined = world.submit("lead", "{\"Last\": \"Johanna-Bergström\"}", "d");
    long address = world.submit("lead", "{\"Company\": \"Ann-Lee.X@example.org\"}", "e");
    world.settle();

    Erasure erasure = world.waybill().api().erasure();
    assertThat(find().excerpts()).containsOnlyKeys(file, joined);
    assertThat(erasure.find("anna-johanna bergström").excerpts()).containsOnlyKeys(other);
    assertThat(erasure.find("ann-lee.x@example.org").excerpts()).containsOnlyKeys(address);
  }

  @Test
  void aFieldThatIsNamedLikeStoredBytesIsReadAsText() {
    long run =
        world.submit("lead", "{\"bytes:total\": 5, \"bytes:by\": \"Johanna Bergström\"}", "a");
    world.settle();

    assertThat(find().excerpts()).containsOnlyKeys(run);
  }
}
