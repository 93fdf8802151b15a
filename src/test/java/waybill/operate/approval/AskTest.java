package waybill.operate.approval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static waybill.testing.OwnRoutes.route;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.testing.MailServer;

/** A question with its mail, reminder and escalation, in one word. */
class AskTest extends ApprovalWorld {
  private static final String ASK =
      "- setBody: {jq: '{Days: [1, 2], Who: \"Eve\"}'}\n- to: approval:ask?approver=ann@example.com&title=Holiday";

  private void approve() {
    decide(true);
    world.settle();
  }

  private List<String> subjects(String who) {
    return world.mail.sentTo(who + "@example.com").stream().map(MailServer.Sent::subject).toList();
  }

  @Test
  void itRemindsEscalatesAndGivesUpOnTimeWhereverItCrashes() {
    long run = own.start(ASK + "&remind=2d&escalateTo=bob@example.com&after=5d&for=9d");
    assertThat(world.mail.sentTo("ann@example.com").get(0).text())
        .contains("/approve/" + open().get(0).token(), "Days: [1,2]", "Who: Eve");
    List<Integer> mails = new ArrayList<>();
    for (int day = 1; day <= 9; day++) {
      assertThat(own.state(run)).isEqualTo("pending");
      world.crash();
      world.restart();
      world.advance(Duration.ofDays(1));
      mails.add(subjects("ann").size() + subjects("bob").size());
    }

    assertThat(mails).containsExactly(1, 2, 2, 2, 3, 3, 4, 4, 4);
    assertThat(subjects("bob")).containsExactly("Approval needed: Holiday", "Reminder: Holiday");
    assertThat(world.result(run)).isEqualTo("{\"decision\":null,\"asked\":\"bob@example.com\"}");
    assertThat(world.count("ask where state = 'retired'")).isEqualTo(2);
  }

  @Test
  void aReminderFollowsAHandOverAndAnEditMailsNobodyAgain() {
    String steps =
        ASK
            + "&remind=2d&into=first&template=mails/ask.txt\n- to: approval:ask?approver=hr@example.com&title=Holiday\n- setBody: {jq: '[variable(\"first\").who, .who]'}\n- to: durable:last";
    String last = route("durable:last", "- log: done");
    world.route("mails/ask.txt", "{link}");
    long run = own.start(steps, last);
    handTo("bob@example.com");
    world.advance(Duration.ofDays(2));
    assertThat(world.mail.sentTo("bob@example.com"))
        .hasSize(2)
        .allMatch(mail -> mail.text().contains(open().get(0).token()));

    world.route("mails/ask.txt", "Please: {link}");
    own.write("- log: edited\n" + steps, last);
    world.restart();
    approve();
    approve();
    assertThat(world.result(run)).isEqualTo("[\"bob@example.com\",\"hr@example.com\"]");
    assertThat(Stream.of("ann", "bob", "hr").map(who -> subjects(who).size()))
        .containsExactly(1, 2, 1);
  }

  @Test
  void aMailThatFailsIsSentLaterForTheSameQuestion() {
    world.smtp.cut();
    own.start(ASK);
    world.smtp.mend();
    world.advance(Duration.ofHours(1));

    assertThat(subjects("ann")).hasSize(1);
    assertThat(world.count("ask")).isOne();
  }

  @ParameterizedTest
  @CsvSource({
    "&after=1d, go together",
    "&remind=2d&for=1d, remind must be shorter",
    "&escalateTo=b@example.com&after=2d&for=2d, after must be shorter",
    "&template=mails/lead-held.txt, lacks {link}"
  })
  void optionsThatDoNotGoTogetherAreRefused(String options, String told) {
    own.write(ASK + options);

    assertThatThrownBy(world::start).hasMessageContaining(told);
  }
}
