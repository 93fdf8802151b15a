package waybill.connect.outbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Optional;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.base.settings.Secrets;
import waybill.connect.account.MailAccount;
import waybill.connect.graph.GraphClient;
import waybill.connect.graph.GraphRefusal;
import waybill.durable.TryAgain;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.Call;
import waybill.durable.journal.JournaledCall;
import waybill.durable.pacing.CallHealth;
import waybill.durable.pacing.Gate;
import waybill.durable.queue.Store;

/**
 * Sends mails through Microsoft Graph. Each is first made a draft, whose id the journal keeps, so
 * after a lost reply Graph can be asked whether it went.
 */
record GraphSender(MailAccount account, GraphClient graph, Gate gate, Store store, Secrets secrets)
    implements MailSender {
  /** Graph takes requests of 4 MB, and the mail goes as base64. */
  private static final int LARGEST = 3_000_000;

  /**
   * A mail that is on its way is found neither as a draft nor as sent. After this long, it counts
   * as deleted.
   */
  private static final Duration IN_TRANSIT = Duration.ofHours(1);

  /** Graph sends in the background, so a mail that it has accepted may still show as a draft. */
  private static final Duration STILL_A_DRAFT = Duration.ofMinutes(2);

  @Override
  public Call.Answer send(
      OutgoingMail letter,
      MimeMessage message,
      Attempt attempt,
      JournaledCall entry,
      ObjectNode record) {
    try {
      Optional<JsonNode> earlier = MailSender.begun(store, attempt, entry, "draft");
      if (earlier.isEmpty() || !wasSent(earlier.get(), entry)) {
        sendDraft(message, attempt, entry);
      }
    } catch (IOException e) {
      throw failure(e, attempt, entry, record);
    }
    attempt.record(record);
    gate.observe(attempt.claim(), CallHealth.ALIVE, "");
    return Call.Answer.empty();
  }

  private void sendDraft(MimeMessage message, Attempt attempt, JournaledCall entry)
      throws IOException {
    String id = entry.job().map(job -> job.path("draft").asText()).orElse("");
    if (id.isEmpty()) {
      id = graph.post("/messages", "text/plain", encoded(message, attempt)).path("id").asText();
      if (id.isEmpty()) {
        throw new IOException("it gave the draft no id");
      }
    }
    ObjectNode job = Json.object().put("draft", id).put("at", store.now().toString());
    entry.keepJob(job);
    try {
      graph.post(GraphClient.pathOf(id) + "/send", "application/json", new byte[0]);
    } catch (GraphRefusal e) {
      if (e.status() / 100 == 4) {
        entry.keepJob(job.deepCopy().put("refused", true));
      }
      throw e;
    }
  }

  private byte[] encoded(MimeMessage message, Attempt attempt) throws IOException {
    ByteArrayOutputStream mime = new ByteArrayOutputStream();
    try {
      String id = message.getMessageID();
      message.saveChanges();
      message.setHeader("Message-ID", id); // saving makes a new one
      message.writeTo(mime);
    } catch (MessagingException e) {
      throw new IOException(e);
    }
    if (mime.size() > LARGEST) {
      throw MailSender.refusedForGood(
          store,
          attempt,
          "the mail is larger than 3 MB with its encoding, the limit of Microsoft Graph. Send a link in place of the file.");
    }
    return Base64.getEncoder().encode(mime.toByteArray());
  }

  private boolean wasSent(JsonNode job, JournaledCall entry) throws IOException {
    Instant at = Instant.parse(job.path("at").asText());
    String unknown = account + " does not show yet whether the mail was sent";
    try {
      boolean isDraft =
          graph
              .get(GraphClient.pathOf(job.path("draft").asText()) + "?$select=isDraft")
              .path("isDraft")
              .asBoolean(true);
      Instant sure = at.plus(STILL_A_DRAFT);
      if (isDraft && !job.has("refused") && store.now().isBefore(sure)) {
        throw new TryAgain(unknown, null, sure);
      }
      return !isDraft;
    } catch (GraphRefusal e) {
      if (e.status() != 404 || e.isOfMailbox()) {
        throw e;
      } else if (store.now().isBefore(at.plus(IN_TRANSIT))) {
        throw new TryAgain(unknown, null, store.now().plusSeconds(60));
      }
      entry.dropJob();
      return false;
    }
  }

  private RuntimeException failure(
      IOException failure, Attempt attempt, JournaledCall entry, ObjectNode record) {
    String cause =
        Causes.line(account + " did not take the mail: " + account.explain(failure), secrets);
    attempt.record(record.put("error", cause));
    GraphRefusal refusal = failure instanceof GraphRefusal its ? its : null;
    if (refusal != null && refusal.pause().isPresent()) {
      Instant until = store.now().plus(refusal.pause().get());
      gate.pause(until);
      return new TryAgain(cause, null, until);
    }
    // A draft that is refused may be one that has just been sent, which the next attempt finds out.
    boolean ofMail = refusal != null && !refusal.isOfMailbox() && refusal.status() / 100 == 4;
    CallHealth health =
        ofMail
            ? CallHealth.ALIVE
            : refusal != null && refusal.isOfMailbox() ? CallHealth.DOWN : CallHealth.DOUBTFUL;
    gate.observe(attempt.claim(), health, cause);
    return ofMail && (entry.job().isEmpty() || cause.equals(attempt.claim().cause()))
        ? MailSender.refusedForGood(store, attempt, cause)
        : gate.failure(attempt.claim(), health, cause);
  }

  /** Changes nothing, and shows a permission that is missing. */
  static String probe(GraphClient graph) throws IOException {
    graph.get("/mailFolders/drafts");
    graph.requirePermissionTo("send");
    return "signed in";
  }
}
