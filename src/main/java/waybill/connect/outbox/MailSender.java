package waybill.connect.outbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.mail.internet.MimeMessage;
import java.time.Duration;
import java.util.Optional;
import waybill.durable.Hold;
import waybill.durable.TryAgain;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.Call;
import waybill.durable.journal.JournaledCall;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.Store;

/** Hands mails to the provider, by one protocol. */
interface MailSender {
  /** The pause before a refused alert is tried again. It is not held, as nobody would be told. */
  Duration AFTER_REFUSED_ALERT = Duration.ofHours(1);

  /**
   * Sends the mail, tells the journal's entry and the gate what came of it, and adds the record to
   * the history.
   */
  Call.Answer send(
      OutgoingMail letter,
      MimeMessage message,
      Attempt attempt,
      JournaledCall entry,
      ObjectNode record);

  /**
   * What this protocol has kept of an earlier try, which has that field. A mail that may have left
   * by the other protocol is refused.
   */
  static Optional<JsonNode> begun(Store store, Attempt attempt, JournaledCall entry, String field) {
    Optional<JsonNode> foreign = entry.job().filter(job -> !job.has(field));
    if (foreign.filter(job -> !job.has("refused")).isPresent()) {
      throw refusedForGood(
          store,
          attempt,
          "the mail was begun before waybill.smtp.protocol was changed, and may have reached some recipients."
              + " Change that setting back until the mail has gone, or cancel the run.");
    }
    foreign.ifPresent(any -> entry.dropJob());
    return entry.job();
  }

  /** What to throw for a mail that the provider will never take. */
  static RuntimeException refusedForGood(Store store, Attempt attempt, String cause) {
    return store.flows().has(attempt.claim().flow(), FlowTraits.Trait.REPORTS)
        ? new TryAgain(cause, null, store.now().plus(AFTER_REFUSED_ALERT))
        : new Hold(cause);
  }
}
