package waybill.connect.outbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.InProcess;

/** Replies whose texts all differ. */
class ReplyLimitTest {
  @AutoClose private final InProcess world = new InProcess();

  /**
   * Which of 60 mails get no reply, if a reply goes each minute and the mails come that many
   * seconds apart.
   */
  private List<Integer> unanswered(String sender, int apart) {
    Instant start = world.clock.instant();
    return IntStream.rangeClosed(1, 60)
        .boxed()
        .filter(
            n ->
                !world
                    .store()
                    .db()
                    .<Boolean>write(
                        sql ->
                            ReplyLimit.admits(
                                sql,
                                n,
                                new OutgoingMail(
                                    "reply", sender, "", "Re", "Text " + n, "", List.of(), null),
                                false,
                                start.plusSeconds((long) n * apart),
                                start.plusSeconds(n * 60L))))
        .toList();
  }

  @Test
  void aProgramThatAnswersEachOneMissesOneAndAPersonWithManyLeadsNone() {
    world.start();

    assertThat(unanswered("tickets@example.org", 60)).containsExactly(51);
    assertThat(unanswered("ann@example.org", 1)).isEmpty();
  }
}
