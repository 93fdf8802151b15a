package waybill.app.cases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.internet.MimeBodyPart;
import jakarta.mail.internet.MimeMessage;
import jakarta.mail.internet.MimeMultipart;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import waybill.base.Causes;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.settings.LikelyWord;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.Settings;
import waybill.durable.db.Database;
import waybill.durable.db.DatabaseException;
import waybill.durable.db.Sql;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.history.History;
import waybill.durable.queue.ManualRetries;
import waybill.durable.queue.NewSignal;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;
import waybill.operate.api.FlowStarts;
import waybill.operate.approval.ApprovalRequest;
import waybill.operate.approval.ApprovalRequests;

/**
 * Does what a case's {@code steps} say: it brings work in, lets time pass, and acts as a person
 * would.
 */
final class CaseSteps {
  private static final String PERSON = "tester";

  private final TimeStepper stage;
  private final Store store;
  private final Path file;
  private final Consumer<Duration> waiting;
  private int count;

  CaseSteps(TimeStepper stage, Path file, Consumer<Duration> waiting) {
    this.waiting = waiting;
    this.stage = stage;
    this.store = stage.store();
    this.file = file;
  }

  /** Throws {@link Misconfigured} if the step is wrong, or cannot be done. */
  void play(CaseEntry step) {
    Map<String, BiConsumer<JsonNode, String>> added = new TreeMap<>();
    stage.waybill().features().all().forEach(feature -> added.putAll(feature.caseSteps()));
    step.only(
        Stream.concat(
                Stream.of(
                    "mail", "request", "start", "wait", "signal", "decide", "retry", "cancel",
                    "sql"),
                added.keySet().stream())
            .toArray(String[]::new));
    if (step.json().size() != 1) {
      throw new Misconfigured("a step does one thing. Put a dash before each.");
    }
    String kind = step.json().fieldNames().next();
    CaseEntry entry = new CaseEntry(step.json().get(kind), "the step " + kind);
    count++;
    try {
      switch (kind) {
        case "mail" ->
            mail(entry.only("subject", "text", "from", "id", "attachments", "raw", "file"));
        case "request" -> request(entry.only("flow", "body", "key", "caller", "refused"));
        case "start" -> start(entry.only("flow", "body", "key", "variables"));
        case "wait" ->
            waiting.accept(
                step.parsed(kind, "a time with a unit, such as 10m or 5d", Settings::durationOf)
                    .orElse(Duration.ZERO));
        case "signal" -> signal(entry.only("key", "body"));
        case "decide" -> decide(entry.only("decision", "as", "comment"));
        case "retry" ->
            eachUnfinished(
                step.required(kind), (sql, run) -> new ManualRetries(store).retry(sql, run));
        case "cancel" ->
            eachUnfinished(
                step.required(kind), (sql, run) -> store.runs().cancelBy(sql, run, PERSON));
        case "sql" -> store.db().change(sql -> sql.update(step.required(kind)));
        default -> requireNonNull(added.get(kind)).accept(entry.json(), PERSON);
      }
    } catch (HttpProblem | DatabaseException | IOException | MessagingException e) {
      throw new Misconfigured("step " + count + ", " + kind + ": " + Causes.describe(e));
    }
    stage.settle();
  }

  private void mail(CaseEntry entry) throws IOException, MessagingException {
    Optional<String> whole = entry.optional("raw").or(() -> entry.optional("file"));
    if (whole.isPresent() && entry.json().size() > 1) {
      throw new Misconfigured("a mail with raw or file is whole, and takes nothing else.");
    }
    byte[] raw =
        whole.isEmpty()
            ? compose(entry)
            : entry.json().has("raw")
                ? whole.get().getBytes(UTF_8)
                : Files.readAllBytes(file.resolveSibling(whole.get()));
    if (!stage.waybill().mailboxes().rehearse(raw)) {
      throw new Misconfigured("step " + count + ": no route takes a mail with that subject.");
    }
  }

  private byte[] compose(CaseEntry entry) throws IOException, MessagingException {
    MimeMessage mail = new MimeMessage((Session) null);
    mail.setFrom(entry.optional("from").orElse("sender@example.org"));
    mail.setSubject(entry.required("subject"), "UTF-8");
    MimeMultipart parts = new MimeMultipart();
    MimeBodyPart words = new MimeBodyPart();
    words.setText(entry.optional("text").orElse(""), "UTF-8");
    parts.addBodyPart(words);
    for (Map.Entry<String, String> attachment :
        new TreeMap<>(entry.texts("attachments")).entrySet()) {
      MimeBodyPart part = new MimeBodyPart();
      part.setText(attachment.getValue(), "UTF-8");
      part.setFileName(attachment.getKey());
      parts.addBodyPart(part);
    }
    mail.setContent(parts);
    mail.saveChanges();
    mail.setHeader(
        "Message-ID", "<" + entry.optional("id").orElse("mail-" + count + "@example.org") + ">");
    ByteArrayOutputStream raw = new ByteArrayOutputStream();
    mail.writeTo(raw);
    return raw.toByteArray();
  }

  private void request(CaseEntry entry) {
    Optional<String> refused = entry.optional("refused");
    try {
      Database.await(
          new FlowStarts(stage.waybill().api())
              .start(
                  entry.required("flow"),
                  entry.optional("caller").orElse(PERSON),
                  entry.optional("key").orElse("request-" + count),
                  entry.body("{}").getBytes(UTF_8),
                  "application/json",
                  Optional.empty()));
    } catch (HttpProblem problem) {
      if (refused
          .filter(expected -> Expectation.matches(expected, String.valueOf(problem.getMessage())))
          .isEmpty()) {
        throw problem;
      }
      return;
    }
    if (refused.isPresent()) {
      throw new Misconfigured("step " + count + ": the request was accepted, and not refused.");
    }
  }

  private void start(CaseEntry entry) {
    String flow = entry.required("flow");
    Dispatcher dispatcher = stage.waybill().dispatcher();
    if (dispatcher.step(flow).isEmpty()) {
      throw new Misconfigured(
          "no route starts from durable:"
              + flow
              + "."
              + LikelyWord.question(
                  flow, dispatcher.steps().stream().map(StepOptions::name).toList()));
    }
    JsonNode variables = entry.json().path("variables");
    if (!variables.isObject() && !variables.isMissingNode()) {
      throw new Misconfigured("the variables of the step start must have names with values.");
    }
    Payload payload =
        new Payload(
            Payload.Form.BYTES,
            "application/json",
            entry.body("{}").getBytes(UTF_8),
            variables.isObject() ? Json.text(variables) : "{}");
    RunOrigin origin = RunOrigin.of(entry.optional("key").orElse("start-" + count), store.now());
    NewStep first = dispatcher.asFirst(new NewStep(flow, payload), origin);
    store.db().change(sql -> store.starts().start(sql, flow, origin, List.of(first)));
  }

  private void signal(CaseEntry entry) {
    NewSignal signal =
        new NewSignal(
            entry.required("key"),
            Payload.json(entry.json().has("body") ? Json.text(entry.json().get("body")) : "{}"),
            null);
    store.db().change(sql -> store.sentSignals().sendOnce(sql, signal, "step " + count));
  }

  /** Decides the oldest open question of that approver, or of anyone. */
  private void decide(CaseEntry entry) {
    String decision = entry.required("decision");
    if (!decision.matches("approved|rejected")) {
      throw new Misconfigured("a decision is approved or rejected, not " + decision + ".");
    }
    ApprovalRequests asks = new ApprovalRequests(store);
    Optional<String> approver = entry.optional("as");
    ApprovalRequest ask =
        store.db().read(sql -> asks.unanswered(sql, approver.orElse(null), 0, 1)).stream()
            .findAny()
            .orElseThrow(
                () ->
                    new Misconfigured(
                        "step "
                            + count
                            + ": "
                            + approver.orElse("nobody")
                            + (approver.isPresent() ? " is not" : " is")
                            + " being asked."));
    store
        .db()
        .change(
            sql ->
                asks.decide(
                    sql,
                    ask,
                    decision.equals("approved"),
                    "a test",
                    entry.optional("comment").orElse("")));
  }

  private void eachUnfinished(String flow, BiConsumer<Sql, Long> action) {
    List<History.Run> runs =
        stage.runs().stream()
            .filter(run -> run.flow().equals(flow) && run.endedAt() == null)
            .toList();
    if (runs.isEmpty()) {
      throw new Misconfigured("step " + count + ": the flow " + flow + " has no unfinished run.");
    }
    runs.forEach(run -> store.db().change(sql -> action.accept(sql, run.id())));
  }
}
