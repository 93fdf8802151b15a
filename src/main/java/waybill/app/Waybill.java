package waybill.app;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.quarkus.oidc.client.OidcClients;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collection;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.Language;
import org.jspecify.annotations.Nullable;
import waybill.account.AccessTokens;
import waybill.account.Addresses;
import waybill.alert.Heartbeat;
import waybill.alert.Reporter;
import waybill.api.Access;
import waybill.api.Api;
import waybill.api.RequestCheck;
import waybill.api.Sso;
import waybill.approval.ApprovalComponent;
import waybill.content.Mime;
import waybill.content.ReadComponent;
import waybill.durable.Backoff;
import waybill.durable.Chores;
import waybill.durable.Dispatcher;
import waybill.durable.DurableComponent;
import waybill.durable.RunComponent;
import waybill.durable.RunKeys;
import waybill.invoice.InvoiceComponent;
import waybill.invoice.Ledger;
import waybill.mailbox.MailboxComponent;
import waybill.mailbox.Mailboxes;
import waybill.outbound.DestinationComponent;
import waybill.outbound.Gatekeeper;
import waybill.outbound.Outbound;
import waybill.outbound.OutboxComponent;
import waybill.outbound.WebhookComponent;
import waybill.settings.Misconfigured;
import waybill.settings.Secrets;
import waybill.settings.Settings;
import waybill.store.Database;
import waybill.store.Engine;
import waybill.store.H2;
import waybill.store.Postgres;
import waybill.store.RouteConnections;
import waybill.store.Store;
import waybill.store.StoreException;

/**
 * One Waybill on one Camel context. Its life: construct, load the routes, {@link #open}, start
 * Camel, {@link #start}; then {@link #drain}, stop Camel, {@link #close}.
 */
public final class Waybill implements AutoCloseable {
  private final CamelContext context;
  private final Settings settings;
  private final Clock clock;
  private final Engine engine;
  private final Secrets secrets;
  private final Chores chores;
  private final Dispatcher dispatcher;
  private final Gatekeeper gatekeeper;
  private final Mailboxes mailboxes;
  private final Reporter reporter;
  private final MailboxComponent mailbox;
  private final DestinationComponent destinations;
  private final Api api;
  private final Ledger ledger;
  private volatile @Nullable Store store;

  public Waybill(
      CamelContext context,
      Settings settings,
      RouteFolder routes,
      URI localUrl,
      Clock clock,
      Supplier<OidcClients> oidc) {
    Mime.beLenient();
    settings.addDefaults(routes.defaults(context));
    this.context = context;
    this.settings = settings;
    this.clock = clock;
    engine = engine(settings);
    secrets = settings.secrets();
    chores = new Chores(clock);

    Backoff backoff = Backoff.from(settings.group("retry"));
    AccessTokens tokens = new AccessTokens(oidc, secrets);
    dispatcher = new Dispatcher(this::store, clock, backoff, secrets, chores);
    gatekeeper = new Gatekeeper(this::store, backoff, chores);
    mailboxes = new Mailboxes(this::store, secrets, chores);
    reporter = new Reporter(settings.group("alert"), this::store, dispatcher);
    Outbound outbound = new Outbound(gatekeeper, tokens, secrets, clock);
    mailbox =
        new MailboxComponent(
            settings,
            new MailboxComponent.Parts(this::store, dispatcher, tokens, secrets),
            mailboxes);
    destinations = new DestinationComponent(settings, outbound);
    WebhookComponent webhook =
        new WebhookComponent(settings.group("callback"), this::store, outbound);
    URI publicUrl =
        settings.parsed("public-url", "a full http or https URL", Addresses::web).orElse(null);
    api =
        new Api(
            this::store,
            dispatcher,
            new RequestCheck(context),
            new Access(settings, clock),
            Sso.from(settings.group("oidc")),
            webhook.webhooks(),
            secrets,
            publicUrl);
    URI links = requireNonNullElse(publicUrl, localUrl);
    settings.addDefaults(Map.of("waybill.public-url", links.toString())); // for routes
    ledger = new Ledger(settings.group("invoices"), this::store);
    chores.add("alerts", reporter::tend);
    Heartbeat.schedule(settings.group("heartbeat"), secrets, chores, this::isWell);
    settings.parsed("alert.to", "mail addresses, separated by commas", Addresses::mail);

    new Placeholders(settings).install(context.getPropertiesComponent());
    context.getRegistry().bind("jq", Language.class, new Jq(context));
    context.addLifecycleStrategy(new StockComponentGuard());
    context.addComponent("durable", new DurableComponent(dispatcher));
    context.addComponent("run", new RunComponent(this::store));
    context.addComponent("mailbox", mailbox);
    context.addComponent("read", new ReadComponent());
    context.addComponent("destination", destinations);
    context.addComponent("outbox", new OutboxComponent(settings.group("smtp"), outbound));
    context.addComponent("webhook", webhook);
    context.addComponent("approval", new ApprovalComponent(this::store, links));
    context.addComponent("invoice", new InvoiceComponent(ledger, clock));
    context.getRegistry().bind("invoices", DataSource.class, RouteConnections.to(ledger::db));
  }

  private static Engine engine(Settings settings) {
    H2 embedded =
        new H2(settings.parsed("data-dir", "a folder", Waybill::folder).orElse(Path.of("data")));
    return Postgres.from(settings.group("db")).<Engine>map(postgres -> postgres).orElse(embedded);
  }

  private static Path folder(String text) {
    return Path.of(Settings.check(!text.contains(";"), text)); // it would end the JDBC URL
  }

  /**
   * Checks the settings against the loaded routes, then opens the database.
   *
   * @param written the names in the settings file, each of which must be in use
   */
  public void open(Collection<String> written) {

    LoadedRoutes routes = new LoadedRoutes(context);
    if (!api.access().admitsAnyone()) {
      routes.switchOnMailboxesIfNoneIs();
    }
    routes.checkPlaceholders(settings);
    routes.names("mailbox").forEach(mailbox::declare);
    routes.destinationUrls().forEach(use -> destinations.declare(use.getKey(), use.getValue()));
    for (String need : routes.needs()) {
      if (need.endsWith(".credentials")) {
        destinations.requireCredentials(need.substring(0, need.indexOf('.')));
      } else if (need.contains(".")) {
        settings.required(need);
      }
    }
    settings.faultUnread(written);
    settings.requireValid();
    routes.apply();
    routes
        .names("durable")
        .forEach(
            flow -> context.getRegistry().bind(flow + "-runs", new RunKeys(this::store, flow)));
    try {
      store = Store.on(Database.open(engine), clock);
    } catch (StoreException e) {
      throw new Misconfigured(secrets.hide(String.valueOf(e.getMessage())));
    }
  }

  /** Begins to work. Camel has started. */
  public void start() {
    gatekeeper.start();
    dispatcher.start();
    chores.start();
  }

  /** Begins nothing more. Camel's shutdown then waits for attempts under way. */
  public void drain() {
    dispatcher.drain();
    chores.close();
  }

  /** Gives back what did not finish, and closes the database. */
  @Override
  public void close() {
    Store open = store;
    if (open != null) {
      try (Database db = open.db();
          Ledger tables = ledger) {
        dispatcher.close();
      }
    }
  }

  /** Whether mail is being read and alerts get out. A destination that is down does not count. */
  private boolean isWell() {
    return !reporter.isFailing()
        && mailboxes.statuses().stream()
            .allMatch(status -> status.lastGoodPoll() != null && !status.stale());
  }

  public Store store() {
    return requireNonNull(store, "the database is not open yet");
  }

  public Secrets secrets() {
    return secrets;
  }

  public Chores chores() {
    return chores;
  }

  public Dispatcher dispatcher() {
    return dispatcher;
  }

  public Mailboxes mailboxes() {
    return mailboxes;
  }

  public Ledger ledger() {
    return ledger;
  }

  public Api api() {
    return api;
  }
}
