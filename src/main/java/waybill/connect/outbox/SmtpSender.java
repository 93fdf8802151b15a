package waybill.connect.outbox;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.mail.Address;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Producer;
import org.apache.camel.component.mail.MailAuthenticator;
import org.apache.camel.component.mail.MailComponent;
import org.apache.camel.component.mail.MailConfiguration;
import org.apache.camel.component.mail.MailEndpoint;
import org.eclipse.angus.mail.util.MailConnectException;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.connect.account.MailAccount;
import waybill.connect.destination.OutboundServices;
import waybill.durable.TryAgain;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.Call;
import waybill.durable.journal.JournaledCall;
import waybill.durable.pacing.CallHealth;
import waybill.durable.pacing.Gate;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.Store;

/** Hands mails to the SMTP server through camel-mail, even if it takes only some recipients. */
final class SmtpSender implements MailSender {

  private final MailAccount account;
  private final Gate gate;
  private final Store store;
  private final OutboundServices outbound;
  private final MailTransport transport;

  SmtpSender(
      CamelContext context,
      MailAccount account,
      Gate gate,
      Store store,
      OutboundServices outbound,
      UnaryOperator<MailTransport> transports)
      throws Exception {
    this.account = account;
    this.gate = gate;
    this.store = store;
    this.outbound = outbound;
    MailConfiguration configuration = new MailConfiguration(context);
    configuration.configureProtocol("smtp");
    configuration.setHost(account.host());
    configuration.setPort(account.port());
    Properties properties = account.properties(outbound.network());
    properties.put("mail.smtp.sendpartial", "true");
    configuration.setJavaMailProperties(properties);
    configuration.setAuthenticator(new SignIn());
    Producer smtp =
        new MailEndpoint("smtp://outbox", new MailComponent(context), configuration)
            .createProducer();
    context.addService(smtp, true, true);
    transport = transports.apply((attempt, letter, message) -> transmit(smtp, message));
  }

  /**
   * Sends the mail. Recipients whom the server refuses for now are kept in the journal, and the
   * next attempt sends only to them.
   */
  @Override
  public Call.Answer send(
      OutgoingMail letter,
      MimeMessage message,
      Attempt attempt,
      JournaledCall entry,
      ObjectNode record) {
    Optional<JsonNode> left = MailSender.begun(store, attempt, entry, "recipients");
    if (left.isEmpty()) {
      entry.sending();
    }
    Exception failure;
    try {
      failure =
          transport
              .send(attempt, letter, left.isPresent() ? onlyTo(left.get(), message) : message)
              .orElse(null);
    } catch (MessagingException e) {
      failure = e;
    }
    if (failure == null) {
      attempt.record(record);
      gate.observe(attempt.claim(), CallHealth.ALIVE, "");
      return Call.Answer.empty();
    }
    String cause = shown(account + " did not take the mail: " + account.explain(failure));
    SmtpRefusal refusal = SmtpRefusal.in(failure);
    if (refusal.sentToOthers()
        || (left.isPresent() && refusal.wholeMail() && !refusal.forGood().isEmpty())) {
      return sentInPart(refusal, attempt, entry, record);
    }
    attempt.record(record.put("error", cause));
    if (failure instanceof AuthenticationFailedException) {
      account.failed(outbound.tokens());
    }
    boolean down =
        failure instanceof MailConnectException || failure instanceof AuthenticationFailedException;
    if (left.isEmpty() && (down || refusal.wholeMail())) {
      entry.hadNoEffect();
    }
    if (refusal.wholeMail()) {
      gate.observe(attempt.claim(), CallHealth.ALIVE, "");
      throw MailSender.refusedForGood(store, attempt, cause);
    }
    CallHealth health = down ? CallHealth.DOWN : CallHealth.DOUBTFUL;
    gate.observe(attempt.claim(), health, cause);
    throw gate.failure(attempt.claim(), health, cause);
  }

  private static Optional<Exception> transmit(Producer smtp, MimeMessage message) {
    Exchange sending = smtp.getEndpoint().createExchange();
    try {
      sending.getMessage().setBody(message);
      smtp.process(sending);
      return Optional.ofNullable(sending.getException());
    } catch (Exception e) {
      return Optional.of(e);
    }
  }

  private static MimeMessage onlyTo(JsonNode left, MimeMessage message) throws MessagingException {
    Address[] recipients =
        Stream.of(message.getAllRecipients())
            .filter(each -> left.path("recipients").has(((InternetAddress) each).getAddress()))
            .toArray(Address[]::new);
    String id = message.getMessageID();
    MimeMessage copy =
        new MimeMessage(message) {
          @Override
          public Address[] getAllRecipients() {
            return recipients;
          }
        };
    copy.setHeader("Message-ID", id); // copying makes a new one
    return copy;
  }

  /**
   * Handles a mail that reached only some recipients. An alert is not tried again for the others,
   * because one full mailbox would then delay the next alert for everyone.
   */
  private Call.Answer sentInPart(
      SmtpRefusal refusal, Attempt attempt, JournaledCall entry, ObjectNode record) {
    Map<String, String> missed = new TreeMap<>(refusal.forGood());
    missed.putAll(refusal.forNow());
    attempt.record(record.put("error", refused(missed)));
    gate.observe(attempt.claim(), CallHealth.ALIVE, "");
    if (isAlert(attempt)) {
      store.db().change(sql -> store.problems().raiseOnce(sql, "alerts", refused(missed)));
      return Call.Answer.empty();
    }
    if (!refusal.forGood().isEmpty()) {
      store
          .db()
          .change(
              sql ->
                  store
                      .problems()
                      .raiseForRun(sql, attempt.claim().runId(), refused(refusal.forGood())));
    }
    if (refusal.forNow().isEmpty()) {
      return Call.Answer.empty();
    }
    ObjectNode left = Json.object();
    refusal.forNow().keySet().forEach(left.putObject("recipients")::putNull);
    entry.keepJob(left);
    throw new TryAgain(refused(refusal.forNow()), null, null);
  }

  private String refused(Map<String, String> recipients) {
    return shown(
        recipients.entrySet().stream()
            .map(each -> each.getKey() + " (" + each.getValue() + ")")
            .collect(
                joining(", ", "the mail went to the others, but " + account + " refused ", "")));
  }

  private String shown(String cause) {
    return Causes.line(cause, outbound.secrets());
  }

  private boolean isAlert(Attempt attempt) {
    return store.flows().has(attempt.claim().flow(), FlowTraits.Trait.REPORTS);
  }

  /** Jakarta Mail asks this at each connection, so a renewed token is picked up. */
  private final class SignIn extends MailAuthenticator {
    @Override
    public jakarta.mail.PasswordAuthentication getPasswordAuthentication() {
      try {
        return new jakarta.mail.PasswordAuthentication(
            account.username(),
            account.username() == null ? null : account.secret(outbound.tokens()));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
