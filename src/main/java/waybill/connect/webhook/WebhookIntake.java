package waybill.connect.webhook;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;
import waybill.durable.dispatch.Dispatcher;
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

  /** Gives the event's run once that run is on disk, or throws {@link HttpProblem}. */
  public CompletableFuture<KnownRun> accept(String flow, WebhookRequest delivery) {
    FlowWebhook hook = hooks.get(flow);
    if (hook == null) {
      throw new HttpProblem(
          404, "No flow of that name has a webhook, or it is off until its settings exist.");
    }
    hook.verify(delivery, store.now());
    Payload payload = delivery.payload();
    String id = hook.signing().eventId(delivery, payload);
    String key = id.length() > LONGEST_KEY ? Digest.of(id) : id;
    String variables =
        Json.text(Json.object().set("headers", hook.plainHeaders(delivery, secrets)));
    RunOrigin origin = RunOrigin.of(key, store.now());
    NewStep first = dispatcher.asFirst(new NewStep(flow, payload.withVariables(variables)), origin);
    return store.queue().start(new NewRun(origin, first));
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
