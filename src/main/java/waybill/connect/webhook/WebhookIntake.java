package waybill.connect.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.RandomTokens;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;
import waybill.durable.db.Sql;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.dispatch.RunEvents;
import waybill.durable.queue.KnownRun;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;

/** The webhooks of the loaded routes. No request is stored before its signature is verified. */
public final class WebhookIntake {
  private static final Logger LOG = Logger.getLogger(WebhookIntake.class);
  private static final int LONGEST_KEY = 255;

  /** WooCommerce tries a new URL with this body, and no signature. */
  private static final Pattern SHOP_PING = Pattern.compile("webhook_id=\\d+");

  /** Anyone can cause a refusal, so each kind is logged at most this often. */
  private static final Duration LOG_PAUSE = Duration.ofMinutes(1);

  /** A kind of refusal. Its flow is empty if the request named none that has a webhook. */
  public record Refusal(String flow, int status) {}

  private final Settings settings;
  private final Store store;
  private final Dispatcher dispatcher;
  private final Secrets secrets;
  private final Map<String, FlowWebhook> hooks = new ConcurrentHashMap<>();
  private final Map<Refusal, Long> refusals = new HashMap<>();
  private final Map<String, Instant> loggedAt = new HashMap<>();

  public WebhookIntake(Settings settings, Store store, Dispatcher dispatcher, Secrets secrets) {
    this.settings = settings;
    this.store = store;
    this.dispatcher = dispatcher;
    this.secrets = secrets;
  }

  /** Reads the settings of a flow's webhook, noting what is wrong with them. */
  public void declare(String flow, String signing) {
    hooks.put(flow, FlowWebhook.from(signing, settings.group(flow)));
  }

  /**
   * What the sender is told.
   *
   * @param run the event's run, which is on disk, or 0 if the request only proves the URL
   * @param text the body, if the sender expects a text
   */
  public record Receipt(long run, @Nullable String text) {}

  /**
   * Takes a POST, or throws {@link HttpProblem}. Nothing of its body is parsed before its sender is
   * verified.
   */
  public CompletableFuture<Receipt> accept(String flow, WebhookRequest delivery) {
    FlowWebhook hook = hookOf(flow, delivery);
    if (hook.signing() instanceof SignatureScheme.Plain
        && delivery.body().length < LONGEST_KEY
        && SHOP_PING.matcher(new String(delivery.body(), UTF_8)).matches()) {
      return CompletableFuture.completedFuture(new Receipt(0, ""));
    }
    hook.verify(delivery, store.now());
    Optional<String> challenge = hook.signing().challenge(delivery);
    if (challenge.isPresent()) {
      return CompletableFuture.completedFuture(new Receipt(0, challenge.get()));
    }
    // Slack would show a body to the person who gave a command.
    return start(flow, hook, delivery)
        .thenApply(
            run ->
                new Receipt(run.id(), hook.signing() instanceof SignatureScheme.Slack ? "" : null));
  }

  /** Answers the GET by which Meta proves a URL, or throws {@link HttpProblem}. */
  public String prove(String flow, WebhookRequest request) {
    if (!(hookOf(flow, request).signing() instanceof SignatureScheme.Meta meta)) {
      throw new HttpProblem(405, "This webhook takes only a POST.");
    } else if (!"subscribe".equals(request.query().get("hub.mode"))
        || !RandomTokens.same(
            meta.verifyToken(), request.query().getOrDefault("hub.verify_token", ""))) {
      throw new HttpProblem(403, "The verify token is wrong.");
    }
    return request.query().getOrDefault("hub.challenge", "");
  }

  private FlowWebhook hookOf(String flow, WebhookRequest delivery) {
    FlowWebhook hook = hooks.get(flow);
    if (hook == null
        || (!delivery.token().isEmpty() && !(hook.signing() instanceof SignatureScheme.Token))) {
      throw new HttpProblem(
          404, "No flow of that name has a webhook, or it is off until its settings exist.");
    }
    return hook;
  }

  /** A form that cannot be read is kept as it came, and held. */
  private CompletableFuture<KnownRun> start(
      String flow, FlowWebhook hook, WebhookRequest delivery) {
    Payload payload;
    String id;
    NewStep.Start start = NewStep.Start.AT_ONCE;
    try {
      payload = delivery.payload();
      id = hook.signing().eventId(delivery, payload);
    } catch (IllegalArgumentException unreadable) {
      payload = delivery.asItCame("text/plain");
      id = Digest.of(delivery.body());
      start =
          new NewStep.Start.Held(
              Causes.line("the posted form cannot be read: " + unreadable.getMessage()));
    }
    String whole = Sql.storable(id).equals(id) ? id : Json.inAscii(id).replace("\0", "\\u0000");
    RunOrigin origin =
        RunOrigin.of(whole.length() > LONGEST_KEY ? Digest.of(whole) : whole, store.now());
    NewStep first =
        new NewStep(
            flow,
            payload.withVariables(
                Json.text(Json.object().set("headers", hook.plainHeaders(delivery, secrets)))),
            start);
    if (start instanceof NewStep.Start.Held) {
      List<NewRun> runs = new RunEvents(dispatcher).with(List.of(new NewRun(origin, first)));
      return store.db().submit(sql -> store.starts().startAll(sql, runs).get(0));
    }
    return store.queue().start(new NewRun(origin, dispatcher.asFirst(first, origin)));
  }

  /** Counts and logs a request to that flow's webhook which was refused, for whatever reason. */
  public synchronized void refused(String asked, HttpProblem problem) {
    String flow = hooks.containsKey(asked) ? asked : "";
    refusals.merge(new Refusal(flow, problem.status()), 1L, Long::sum);
    String line =
        "A webhook"
            + (flow.isEmpty() ? "" : " for " + flow)
            + " was refused with "
            + problem.status()
            + ": "
            + problem.getMessage();
    Instant last = loggedAt.get(line);
    if (last == null || Duration.between(last, store.now()).abs().compareTo(LOG_PAUSE) >= 0) {
      loggedAt.put(line, store.now());
      LOG.warn(line);
    }
  }

  /** How many requests this process has refused. */
  public synchronized Map<Refusal, Long> refusals() {
    return Map.copyOf(refusals);
  }
}
