package waybill.operate.approval;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.connect.outbox.OutboxComponent;
import waybill.connect.outbox.OutgoingMail;
import waybill.data.text.MailTemplate;
import waybill.durable.journal.ExchangePayloads;

/**
 * What {@code approval:ask} does for one person: it opens the question, mails its link, reminds,
 * and waits.
 *
 * @param remind the time after which the link is mailed once more
 */
record Asking(
    StepQuestions questions,
    OutboxComponent.Sender mails,
    MailTemplate template,
    @Nullable Duration remind) {
  /** The values that the template gets beside the body and the variables. */
  static final Set<String> VALUES = Set.of("title", "link", "approver", "reminder");

  /** Gives the answer, or nothing while the step has to wait. */
  Optional<ObjectNode> ask(
      Exchange exchange, String approver, String title, @Nullable Duration patience, boolean retire)
      throws Exception {
    ApprovalRequest ask =
        questions.open(exchange, approver, title, ExchangePayloads.jsonOf(exchange));
    if (!mail(exchange, ask, approver.strip(), false)) {
      return Optional.empty();
    }
    if (remind == null || (patience != null && remind.compareTo(patience) >= 0)) {
      return questions.await(exchange, ask, patience, retire);
    }
    Optional<ObjectNode> early = questions.await(exchange, ask, remind, false);
    if (early.isEmpty() || early.get().hasNonNull("decision")) {
      return early;
    }
    return mail(exchange, ask, early.get().path("asked").asText(), true)
        ? questions.await(exchange, ask, patience == null ? null : patience.minus(remind), retire)
        : Optional.empty();
  }

  /**
   * Mails the link, unless the question is closed or with someone else by the time that the mail
   * can go. The journal knows the mail by its question, so an edit of its text sends no second one.
   * False if the step has to wait.
   */
  private boolean mail(Exchange exchange, ApprovalRequest ask, String to, boolean reminder)
      throws Exception {
    mails.sendOnce(
        exchange,
        (reminder ? "reminder " : "question ") + ask.id(),
        to,
        () ->
            questions
                .byId(ask.id())
                .filter(now -> now.isOpen() && now.approver().equals(to))
                .map(
                    now -> {
                      questions.setLink(exchange, now.token());
                      MailTemplate.Words words =
                          template.fill(
                              exchange,
                              Map.of(
                                  "title",
                                  now.title(),
                                  "link",
                                  exchange.getProperty("link"),
                                  "approver",
                                  to,
                                  "reminder",
                                  reminder));
                      return new OutgoingMail(
                          "approval",
                          to,
                          "",
                          (reminder ? "Reminder: " : "Approval needed: ") + now.title(),
                          words.text(),
                          words.html(),
                          List.of(),
                          null);
                    }));
    return !exchange.isRouteStop();
  }
}
