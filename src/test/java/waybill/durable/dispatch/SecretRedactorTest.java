package waybill.durable.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver.Answer;

class SecretRedactorTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  private long echo(String password, String request, String reply) {
    world.set("crm.username", "waybill", "crm.password", password);
    own.crm.answer(call -> Answer.json(200, reply));
    own.write("- to: destination:crm");
    world.start();
    return own.submit(request);
  }

  private String recorded(long run, String side) {
    return Json.parse(world.attempts(run).get(0).calls()).at("/0/" + side + "/body").asText();
  }

  @Test
  void aResultStaysJsonAndKeepsItsNumbers() {
    long run =
        echo(
            "1234",
            "{}",
            "{\"id\":1234,\"ref\":\"A51234\",\"secret\":1234,\"note\":\"signed in with 1234\"}");

    assertThat(world.result(run))
        .isEqualTo(
            "{\"id\":1234,\"ref\":\"A51234\",\"secret\":\"***\",\"note\":\"signed in with ***\"}");
  }

  @Test
  void whatTheSenderWroteStaysThoughItIsAShortPassword() {
    String text = "{\"note\":\"a trial, see https://example.org/?code=5\"";
    long run = echo("trial", text + "}", text + ",\"password\":\"trial\"}");

    assertThat(recorded(run, "request")).isEqualTo(text + "}");
    assertThat(List.of(recorded(run, "response"), world.result(run)))
        .containsOnly(text + ",\"password\":\"***\"}");
  }

  @Test
  void theAdminsPasswordIsNotGivenAwayByHidingIt() {
    long run = echo("another one", "{}", "{\"note\":\"a demo\"}");

    assertThat(List.of(recorded(run, "response"), world.result(run)))
        .containsOnly("{\"note\":\"a demo\"}");
  }

  @Test
  void aLongSecretIsHiddenWhereverItStands() {
    String secret = "long \"and\" unmistakable";
    String json = Json.text(Json.object().put("note", "x" + secret + "x"));
    long run = echo(secret, json, json);

    assertThat(List.of(recorded(run, "request"), recorded(run, "response"), world.result(run)))
        .containsOnly("{\"note\":\"x***x\"}");
  }
}
