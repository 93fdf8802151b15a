package waybill.connect.mailbox;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import waybill.testing.InProcess;
import waybill.testing.Mails;

/** With move-to, where two routes read one folder. */
class SharedFolderTest {
  @AutoClose private final InProcess world = new InProcess();

  @BeforeEach
  void moveTakenMail() {
    world.set("imap.move-to", "Taken");
    world.mail.folder("Taken");
  }

  /** The route for changes reads that mailbox, and runs the step before its hand-off. */
  private void routes(String mailbox, boolean started, String step) {
    world.route(
        "orders.camel.yaml",
        """
        - from: {uri: "mailbox:imap?subject=Order", steps: [to: "durable:archive"]}
        - route:
            id: changes
            autoStartup: %s
            from: {uri: "mailbox:%s?folder=inbox&subject=change", steps: [%s, to: "durable:change"]}
        - from: {uri: "durable:archive", steps: [setBody: {constant: archived}]}
        - from: {uri: "durable:change", steps: [setBody: {constant: changed}]}
        """
            .formatted(started, mailbox, step));
  }

  private void deliver(String name, String subject) {
    world.mail.deliver(Mails.mail(name, name, "Subject: " + subject));
  }

  private void await(int archived, int changed, int moved) {
    eventually(
        () -> {
          assertThat(world.runs("archive")).hasSize(archived);
          assertThat(world.runs("change")).hasSize(changed);
          assertThat(world.mail.folder("Taken").getMessageCount()).isEqualTo(moved);
        });
  }

  /** A mail that only one route wants is moved, and the one before it, which both want, stays. */
  private void startWithTheSecondRouteBehind() {
    deliver("both", "Order change");
    deliver("one", "Order");
    world.start();
    await(2, 0, 1);
    assertThat(world.mail.folder("INBOX").getMessageCount()).isEqualTo(1);
  }

  @Test
  void aMailStaysForARouteThatFailsOnItAlsoAcrossACrash() {
    routes("imap", true, "validate: {simple: '${variable.subject} == \"none\"'}");
    startWithTheSecondRouteBehind();

    world.crash();
    routes("imap", true, "log: mended");
    world.restart();

    await(2, 1, 2);
  }

  @Test
  void aMailStaysForAStoppedRouteThatReadsTheAccountUnderAnotherName() throws Exception {
    world
        .settings()
        .forEach(
            (name, value) -> {
              if (name.startsWith("waybill.imap.") && !name.endsWith("move-to")) {
                world.set(name.replace("waybill.imap.", "sales."), value);
              }
            });
    routes("sales", false, "log: taken");
    startWithTheSecondRouteBehind();

    world.camel().getRouteController().startRoute("changes");

    await(2, 1, 2);
  }

  @Test
  void routesThatRaceEachGetEveryMailAndItIsMovedOnce() {
    routes("imap", true, "log: taken");
    world.start();
    for (int mails = 1; mails <= 10; mails++) {
      deliver("mail" + mails, "Order change");
      await(mails, mails, mails);
    }
  }
}
