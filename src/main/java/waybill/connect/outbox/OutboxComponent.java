package waybill.connect.outbox;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quarkus.runtime.annotations.RegisterForReflection;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.base.settings.Settings;
import waybill.connect.account.AddressParser;
import waybill.connect.account.ConnectionProbe;
import waybill.connect.account.MailAccount;
import waybill.connect.destination.OutboundServices;
import waybill.connect.graph.GraphClients;
import waybill.data.text.MailTemplate;
import waybill.data.text.MailThread;
import waybill.durable.ActionEndpoint;
import waybill.durable.DeclaredComponent;
import waybill.durable.DeclaredEndpoint;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.Call;
import waybill.durable.journal.JournaledCall;
import waybill.durable.journal.Schema5Memo;
import waybill.durable.pacing.Gate;
import waybill.durable.queue.Claim;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;

/**
 * {@code outbox:NAME} sends the body as a mail. All else comes from its options, and no header of
 * the exchange reaches the mail.
 */
public final class OutboxComponent extends DeclaredComponent {
  private final MailAccount account;
  private final InternetAddress from;
  private final Gate gate;
  private final Store store;
  private final OutboundServices outbound;
  private final GraphClients graphs;
  private final UnaryOperator<MailTransport> transports;
  private final Function<String, MailTemplate> templates;
  private final Map<String, MailTemplate> loaded = new ConcurrentHashMap<>();

  /** {@code transports} chooses the transport, given the one that reaches the SMTP server. */
  public OutboxComponent(
      Settings smtp,
      Store store,
      OutboundServices outbound,
      GraphClients graphs,
      UnaryOperator<MailTransport> transports,
      Function<String, MailTemplate> templates) {
    this.templates = templates;
    this.graphs = graphs;
    this.transports = transports;
    this.store = store;
    this.account = MailAccount.smtp(smtp);
    this.from =
        smtp.required(
            "from",
            "a mail address",
            text -> AddressParser.mail(text).get(0),
            new InternetAddress());
    // Microsoft 365 allows three connections at once. One mail takes about ten round trips.
    this.gate =
        outbound
            .gates()
            .gate("smtp", Gate.Limits.from(smtp, 3, account.timeout().multipliedBy(10)));
    this.outbound = outbound;
  }

  @Override
  protected DeclaredEndpoint newEndpoint() {
    return new OutboxEndpoint();
  }

  /**
   * The template in that file beside the routes. Throws {@link IllegalArgumentException} if it
   * cannot be used.
   */
  public MailTemplate template(String file) {
    return loaded.computeIfAbsent(file, templates);
  }

  /** A stand-in for the mail server takes the place of either protocol. */
  private MailSender provider() throws Exception {
    MailTransport real = (attempt, letter, message) -> Optional.empty();
    return account.graph() != null && transports.apply(real).equals(real)
        ? new GraphSender(account, graphs.of(account), gate, store, outbound.secrets())
        : new SmtpSender(getCamelContext(), account, gate, store, outbound, transports);
  }

  /** Sends mails that another endpoint makes. */
  public interface Sender {
    /**
     * Sends the mail, unless the step has dealt with one under that name before.
     *
     * @param letter gives nothing if the mail is no longer needed
     */
    void sendOnce(
        Exchange exchange, String name, String to, Supplier<Optional<OutgoingMail>> letter)
        throws Exception;
  }

  public Sender sender() throws Exception {
    MailSender provider = provider();
    return (exchange, name, to, letter) ->
        Attempt.of(exchange)
            .journal()
            .once(
                exchange,
                new Call(
                    Causes.line("The mail to " + to),
                    Digest.of("mail", name),
                    Call.Repeat.KEYED,
                    Call.Inherited.NOTHING),
                entry -> {
                  Optional<OutgoingMail> wanted = letter.get();
                  return wanted.isEmpty()
                      ? Optional.of(Call.Answer.empty())
                      : deliver(
                          exchange,
                          provider,
                          wanted.get().compose(from, outbound.clock().instant()),
                          wanted.get(),
                          entry);
                });
  }

  @RegisterForReflection
  @UriEndpoint(scheme = "outbox", title = "Outbox", syntax = "outbox:NAME", producerOnly = true)
  private final class OutboxEndpoint extends ActionEndpoint {
    @UriPath(description = "A name for this kind of mail, which is sent in its X-Waybill header.")
    private String name = "";

    @UriParam(
        description =
            "The recipients, separated by commas; a reply goes to the sender by default. It"
                + " may hold Simple expressions.")
    private String to = "";

    @UriParam(
        description =
            "The recipients of a copy, separated by commas. It may hold Simple expressions.")
    private String cc = "";

    @UriParam(
        description =
            "The subject; by default a reply puts Re: before the original subject. It may"
                + " hold Simple expressions.")
    private String subject = "";

    @UriParam(
        description =
            "If true, the mail is a reply in the thread of the mail that started the run."
                + " Nothing is sent if that mail must not be answered, such as one from a list or"
                + " a program.")
    private boolean reply;

    @UriParam(
        description =
            "The variable that holds a template for the mail's HTML version. Each {name} in"
                + " the template is replaced by the escaped text of that variable.")
    private String html = "";

    @UriParam(
        description =
            "The file beside the routes that has the mail's text, such as mails/receipt.txt. It is a Qute template that sees the body and the variables. A .html file makes an HTML mail.")
    private String template = "";

    @UriParam(description = "The variable that holds the file, or the list of files, to attach.")
    private String attachments = "";

    @Override
    protected void validate() {
      require(reply || !to.isEmpty(), "the option to is missing");
      require(reply || !subject.isEmpty(), "the option subject is missing");
      require(
          html.matches("\\w*") && attachments.matches("\\w*"),
          "html and attachments each name a variable");
      require(template.isEmpty() || html.isEmpty(), "a mail has either template or html");
      var unused = reads();
    }

    @Override
    public Map<String, String> reads() {
      return template.isEmpty()
          ? Map.of()
          : template(template).names().stream()
              .collect(Collectors.toMap(value -> value, any -> template));
    }

    @Override
    protected Processor action() throws Exception {
      Function<Exchange, String> recipients =
          to.isEmpty() ? exchange -> origin(exchange, RunOrigin::sender) : simple(to);
      Function<Exchange, String> copies = cc.isEmpty() ? exchange -> "" : simple(cc);
      Function<Exchange, String> title =
          subject.isEmpty()
              ? exchange ->
                  "Re: " + origin(exchange, RunOrigin::subject).replaceFirst("(?i)^re: *", "")
              : simple(subject);
      MailSender provider = provider();
      return exchange -> {
        MailTemplate.Words words =
            template.isEmpty()
                ? new MailTemplate.Words(
                    text(exchange), html.isEmpty() ? "" : OutgoingMail.html(exchange, html))
                : template(template).fill(exchange, Map.of());
        OutgoingMail letter =
            new OutgoingMail(
                name,
                recipients.apply(exchange),
                copies.apply(exchange),
                title.apply(exchange),
                words.text(),
                words.html(),
                attachments.isEmpty() ? List.of() : OutgoingMail.attachments(exchange, attachments),
                reply ? MailThread.in(exchange) : null);
        Optional<String> refusal = whyNot(letter, Attempt.of(exchange).claim());
        if (refusal.isPresent()) {
          Attempt.of(exchange).tell("The mail gets no reply, because " + refusal.get() + ".");
        } else {
          once(exchange, provider, letter);
        }
      };
    }
  }

  private static String origin(Exchange exchange, Function<RunOrigin, @Nullable String> fact) {
    return requireNonNullElse(fact.apply(Attempt.of(exchange).claim().origin()), "");
  }

  private Optional<String> whyNot(OutgoingMail letter, Claim claim) {
    MailThread thread = letter.answers();
    if (thread == null || thread.refusal() != null) {
      return Optional.ofNullable(thread).map(MailThread::refusal);
    }
    return store
            .db()
            .write(
                sql ->
                    ReplyLimit.admits(
                        sql,
                        claim.stepId(),
                        letter,
                        thread.followUp(),
                        claim.origin().receivedAt(),
                        store.now()))
        ? Optional.empty()
        : Optional.of("that address has had so many today that this may be a loop");
  }

  private void once(Exchange exchange, MailSender provider, OutgoingMail letter) throws Exception {
    Attempt attempt = Attempt.of(exchange);
    String to = letter.to();
    MimeMessage message = letter.compose(from, outbound.clock().instant());
    // Database schema 5 identified a mail by these values, and derived its Message-ID from them.
    Optional<Schema5Memo> memo = attempt.journal().memo();
    String kind =
        "mail " + letter.name() + " " + to + " " + exchange.getProperty(Exchange.SPLIT_INDEX);
    Optional<String> oldId =
        memo.map(
            old ->
                Digest.of(
                    old.next(kind),
                    attempt.claim().stepId() + " " + attempt.claim().origin().receivedAt()));
    Call call =
        new Call(
            Causes.line("The mail to " + to),
            letter.digest(),
            Call.Repeat.KEYED,
            new Call.Inherited(oldId.orElse(null), null));
    if (memo.flatMap(old -> old.get(old.next(kind))).isPresent()
        || attempt
            .journal()
            .once(exchange, call, entry -> deliver(exchange, provider, message, letter, entry))
            .isPresent()) {
      memo.ifPresent(old -> old.succeeded(kind));
    }
  }

  /**
   * The Message-ID is the same on every attempt, so that a mail client shows a resent mail once.
   * After a restore, a mail with another text, such as a new link, gets another.
   */
  private Optional<Call.Answer> deliver(
      Exchange exchange,
      MailSender provider,
      MimeMessage message,
      OutgoingMail letter,
      JournaledCall entry)
      throws MessagingException, InterruptedException {
    Attempt attempt = Attempt.of(exchange);
    message.setHeader(
        "Message-ID",
        "<" + entry.key(letter.digest()) + "@" + from.getAddress().replaceAll(".*@", "") + ">");
    ObjectNode record = Json.object().put("destination", "smtp");
    record
        .putObject("request")
        .put("to", letter.to())
        .put("subject", attempt.redaction().inText(message.getSubject()))
        .put("messageId", message.getMessageID());
    return gate.through(
        exchange, attempt, () -> provider.send(letter, message, attempt, entry, record));
  }

  /** Connects and signs in, and sends nothing. */
  public ConnectionProbe probe() {
    return new ConnectionProbe(
        account.toString(),
        "waybill.smtp.*",
        () -> {
          if (account.graph() != null) {
            return GraphSender.probe(graphs.of(account));
          }
          try (Transport transport =
              Session.getInstance(account.properties(outbound.network())).getTransport("smtp")) {
            transport.connect(
                account.username(),
                account.username() == null ? null : account.secret(outbound.tokens()));
          }
          return account.username() == null ? "connected" : "signed in";
        },
        account::explain);
  }

  private static String text(Exchange exchange) {
    return requireNonNullElse(exchange.getMessage().getBody(String.class), "");
  }
}
