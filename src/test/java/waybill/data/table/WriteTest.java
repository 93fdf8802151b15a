package waybill.data.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import jakarta.mail.MessagingException;
import jakarta.mail.Multipart;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.data.text.TableFiles;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;
import waybill.testing.TestDatabase;

/** Lists and queries that become files. */
class WriteTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private static final String ROWS =
      "- setBody: {jq: '[{name: \"Weiß, \\\"Jo\\\"\", due: -12.5}, {name: \"=1+1\", id: 12345678901234567890}]'}\n";

  @Test
  void aCsvFileHasEveryHeadingItsMarkAndNoFormula() {
    own.start(
        ROWS
            + "- to: write:csv\n- to: destination:crm\n- setBody: {jq: '[]'}\n- to: write:csv\n- to: destination:crm");

    assertThat(own.bodies())
        .containsExactly(
            "\uFEFFname,due,id\r\n\"Weiß, \"\"Jo\"\"\",-12.5,\r\n'=1+1,,12345678901234567890\r\n",
            "\uFEFF");
    assertThat(own.crm.calls().get(0).header("Content-Type")).isEqualTo("text/csv; charset=utf-8");
  }

  @Test
  void aWorkbookIsAFileThatCanBeReadAndAttached() throws MessagingException, IOException {
    long run =
        own.start(
            ROWS
                + "- to: write:xlsx?into=file&name=due.xlsx\n- to: outbox:list?to=ann@example.com&subject=Due&attachments=file\n- setBody: {variable: file}\n- to: read:table?fields=name,due,id");

    assertThat(world.result(run))
        .isEqualTo(
            "[{\"name\":\"Weiß, \\\"Jo\\\"\",\"due\":\"-12.5\",\"id\":\"\"},{\"name\":\"=1+1\",\"due\":\"\",\"id\":\"12345678901234567890\"}]");
    assertThat(
            ((Multipart) world.mail.sentTo("ann@example.com").get(0).message().getContent())
                .getBodyPart(1)
                .getFileName())
        .isEqualTo("due.xlsx");
  }

  @Test
  void aQueryRightBeforeItHasNoLimitOfRowsAndGivesItsConnectionBack() {
    String query =
        "- to: sql:select x from generate_series(1, %d) as t(x)?dataSource=#invoices\n- to: write:csv\n";
    own.start(
        "- loop:\n    constant: 12\n    steps:\n"
            + query.formatted(0).indent(6)
            + query.formatted(60_000)
            + "- to: destination:crm");

    assertThat(own.bodies().get(0).lines().toList())
        .hasSize(60_001)
        .startsWith("\uFEFFx", "1")
        .endsWith("60000");
  }

  @Test
  void aWorkbookKeepsEveryCharacterAndHasNoTime() throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    WorkbookWriter.write(
        List.of("a", "b"),
        List.of(Json.object().put("a", "x\u000B_x0041_\rü😀").put("b", true)).iterator(),
        file);
    Table table =
        TableReader.read(
            List.of(TableFiles.of(file.toByteArray())), new FieldLabels(List.of("a", "b")), 1);

    assertThat(table.entries().get(0).row().texts()).containsExactly("x\u000B_x0041_\rü😀", "TRUE");
    try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(file.toByteArray()))) {
      assertThat(zip.getNextEntry().getTimeLocal()).hasYear(2000);
    }
  }

  @Test
  void aFileOfOtherRowsDoesNotGoOutUnderTheKeyOfOneThatMayHaveArrived() {
    world.set("crm.idempotency-field", "id");
    own.crm.answer(
        call -> {
          world
              .store()
              .db()
              .change(sql -> sql.update("insert into paused_flow values ('x', false)"));
          return Answer.HANG_UP;
        });
    long run =
        own.start(
            "- to: sql:select flow from paused_flow?dataSource=#invoices\n- to: write:csv?into=file\n- setBody: {jq: '{id: 7, file: variable(\"file\")}'}\n- to: destination:crm?redeliver=false");
    world.advance(Duration.ofMinutes(1));

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(own.calls()).hasSize(1);
  }

  @Test
  void twoColumnsOfOneNameAreHeld() {
    long run = own.start("- to: sql:select 1 as n, 2 as n?dataSource=#invoices\n- to: write:csv");

    assertThat(world.run(run).cause()).contains("two columns of the select have one name");
  }

  @Test
  void aNamedDatabaseIsReadAndWritten() {
    TestDatabase.settings("shop.db", TestDatabase.postgres()).forEach(world::set);
    long run =
        own.start(
            "- to: sql:create table sale as select 7 as n?dataSource=#shop\n- to: sql:select n, array[1, 2] as a, to_jsonb(sale) as j, interval '1 day' as i from sale?dataSource=#shop\n- to: write:csv");

    assertThat(world.result(run)).isEqualTo("n,a,j,i\r\n7,\"[1,2]\",\"{\"\"n\"\":7}\",1 day\r\n");
    assertThat(world.store().db().<Boolean>read(sql -> sql.hasTable("sale"))).isFalse();
  }

  @Test
  void aDatabaseWithoutItsSettingsIsNamed() {
    own.write("- to: sql:select 1?dataSource=#shop");

    assertThatThrownBy(world::start).hasMessageContaining("waybill.shop.db.url is missing");
  }
}
