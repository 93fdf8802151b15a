package waybill.app;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.apache.camel.component.sql.RowMapperFactory;
import org.jspecify.annotations.Nullable;
import waybill.base.BackgroundTasks;
import waybill.base.Backoff;
import waybill.base.ClockWatch;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;
import waybill.connect.account.AccessTokens;
import waybill.connect.account.AddressParser;
import waybill.connect.account.ConnectionProbe;
import waybill.connect.account.NetworkSettings;
import waybill.connect.callback.CallbackComponent;
import waybill.connect.destination.DestinationComponent;
import waybill.connect.destination.OutboundServices;
import waybill.connect.graph.GraphClients;
import waybill.connect.mailbox.MailboxComponent;
import waybill.connect.mailbox.MailboxMonitor;
import waybill.connect.outbox.OutboxComponent;
import waybill.connect.webhook.WebhookIntake;
import waybill.data.jq.Jq;
import waybill.data.table.WriteEndpoint;
import waybill.data.text.CardNumbers;
import waybill.data.text.FileRecords;
import waybill.data.text.MailView;
import waybill.data.text.MimeParser;
import waybill.data.text.ReadEndpoint;
import waybill.durable.DeclaredComponent;
import waybill.durable.DurableComponent;
import waybill.durable.RunEndpoint;
import waybill.durable.StoreEndpoint;
import waybill.durable.db.Database;
import waybill.durable.db.DatabaseEngine;
import waybill.durable.db.InMemory;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.history.Erasure;
import waybill.durable.history.Retention;
import waybill.durable.history.RunTexts;
import waybill.durable.history.WordIndex;
import waybill.durable.journal.RunKeys;
import waybill.durable.pacing.GateRegistry;
import waybill.durable.patterns.RouteGraph;
import waybill.durable.patterns.RouteRules;
import waybill.durable.patterns.UnsafeCalls;
import waybill.durable.queue.DueTimes;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.Store;
import waybill.operate.alert.AlertRaiser;
import waybill.operate.alert.Heartbeat;
import waybill.operate.alert.IntakeFailures;
import waybill.operate.api.ApiServices;
import waybill.operate.api.Feature;
import waybill.operate.api.Features;
import waybill.operate.api.RequestCheck;
import waybill.operate.approval.ApprovalEndpoint;
import waybill.operate.auth.AccessRules;
import waybill.operate.auth.SsoProvider;
import waybill.operate.console.ProcessStatus;
import waybill.operate.console.RouteOutline;

/**
 * One Waybill on one Camel context: construct it, load the routes, {@link #open}, start Camel,
 * {@link #start}.
 */
public final class Waybill implements AutoCloseable {
  /**
   * Where Waybill is installed.
   *
   * @param localUrl the base of links while {@code public-url} is not set
   */
  public record Place(RouteFolder routes, URI localUrl) {}

  private static final Duration LONGEST_STATEMENT = Duration.ofSeconds(60);

  private final CamelContext context;
  private final Settings settings;
  private final SettingTypes settingTypes;
  private final NetworkSettings network;
  private final Clock clock;
  private final DatabaseEngine engine;
  private final Store store;
  private final Secrets secrets;
  private final BackgroundTasks tasks;
  private final Dispatcher dispatcher;
  private final GateRegistry gates;
  private final MailboxMonitor mailboxes;
  private final AlertRaiser reporter;
  private final ClockWatch clockWatch;
  private final IntakeFailures intakeFailures;
  private final MailboxComponent mailbox;
  private final DestinationComponent destinations;
  private final OutboxComponent outbox;
  private final ApiServices api;
  private final Features features = Features.load();
  private final RouteDatabases databases = new RouteDatabases();
  private final boolean otherDatabases;
  private final GraphClients graphs;
  private List<RouteOutline> outlines = List.of();
  private Map<String, String> caseSettings = Map.of();
  private @Nullable RouteEdits edits;
  private Supplier<List<String>> unsafeCalls = List::of;

  public Waybill(CamelContext context, Settings settings, Place place, Surroundings around) {
    MimeParser.beLenient();
    Map<String, String> defaults = place.routes().defaults(context);
    settings.addDefaults(defaults);
    this.context = context;
    this.settings = settings;
    settingTypes = new SettingTypes(context, settings, defaults);
    clock = around.clock();
    otherDatabases = around.otherDatabases();
    engine = DatabaseEngine.from(settings);
    store = Store.on(new Database(around.lasting() ? engine : new InMemory()), clock);
    secrets = settings.secrets();
    tasks = new BackgroundTasks(clock);
    Backoff backoff = Backoff.from(settings.group("retry"));
    network = new NetworkSettings(settings.group("network"), secrets);
    AccessTokens tokens = new AccessTokens(network, secrets, store, around.lasting());
    graphs = new GraphClients(network, tokens);
    dispatcher =
        new Dispatcher(
            store,
            backoff,
            settings.duration("compute-limit", Duration.ofMinutes(2)),
            secrets,
            MailView::textOf,
            tasks);
    gates = new GateRegistry(store, backoff, tasks);
    mailboxes = new MailboxMonitor(store, secrets, tasks);
    reporter = new AlertRaiser(settings.group("alert"), store, dispatcher);
    intakeFailures = new IntakeFailures(store, secrets, tasks);

    OutboundServices outbound =
        new OutboundServices(gates, network, tokens, secrets, clock, around.calls());
    mailbox =
        new MailboxComponent(
            settings,
            new MailboxComponent.Parts(
                store, dispatcher, network, tokens, graphs, secrets, around.lasting()),
            mailboxes);
    destinations = new DestinationComponent(settings, outbound);
    outbox =
        new OutboxComponent(
            settings.group("smtp"),
            store,
            outbound,
            graphs,
            around.mails(),
            file -> place.routes().template(context, file));
    CallbackComponent webhook = new CallbackComponent(settings.group("callback"), store, outbound);
    URI publicUrl =
        settings.parsed("public-url", "a full http or https URL", AddressParser::web).orElse(null);
    RunTexts texts =
        new RunTexts(store, MailView::textOf, work -> dispatcher.withLargeBody(work::run));
    WordIndex words =
        new WordIndex(
            texts, () -> dispatcher.attempts().values().stream().mapToLong(LongAdder::sum).sum());
    api =
        new ApiServices(
            store,
            dispatcher,
            words,
            new Erasure(texts, words, FileRecords::read),
            new RequestCheck(context, intakeFailures, secrets),
            new AccessRules(settings, clock, publicUrl),
            SsoProvider.from(settings.group("oidc"), network),
            webhook.webhooks(),
            new WebhookIntake(settings.group("webhooks"), store, dispatcher, secrets),
            secrets,
            publicUrl);
    clockWatch = new ClockWatch(List.of(mailboxes::follow, gates::follow, dispatcher::follow));
    addTasks();
    addToCamel(
        webhook, requireNonNullElse(publicUrl, place.localUrl()).toString().replaceAll("/+$", ""));
    Feature.Host host =
        new Feature.Host(context, settings, store, dispatcher, tasks, around.otherDatabases());
    features.all().forEach(feature -> feature.install(host));
  }

  private void addTasks() {
    settings.parsed("alert.to", "mail addresses, separated by commas", AddressParser::mail);
    tasks.add("alerts", reporter::tend);
    Duration retention = settings.duration("retention", Duration.ofDays(90));
    tasks.every(
        Duration.ofHours(1),
        "retention",
        () -> new Retention(store).purge(clock.instant().minus(retention)));
  }

  private void addToCamel(CallbackComponent webhook, String links) {
    settings.addDefaults(Map.of("waybill.links", links));
    new SettingPlaceholders(settings, secrets).install(context.getPropertiesComponent());
    context.addLifecycleStrategy(new StockComponentGuard());
    Jq.install(
        context,
        clock,
        Map.of("isMailAddress", AddressParser::isMail, "hasCardNumber", CardNumbers::anyIn));
    context.getRegistry().bind("sqlRows", RowMapperFactory.class, new SqlRows());
    context.getRegistry().bind("fileScopeRule", new FileScopeRule());

    context.addComponent("durable", new DurableComponent(dispatcher));
    context.addComponent("run", DeclaredComponent.of(() -> new RunEndpoint(store)));
    context.addComponent("store", DeclaredComponent.of(StoreEndpoint::new));
    context.addComponent("mailbox", mailbox);
    context.addComponent("read", DeclaredComponent.of(ReadEndpoint::new));
    context.addComponent("write", DeclaredComponent.of(WriteEndpoint::new));
    context.addComponent("destination", destinations);
    context.addComponent("outbox", outbox);
    context.addComponent("webhook", webhook);
    context.addComponent("approval", ApprovalEndpoint.plugInto(store, links, outbox));
  }

  /** The routes that Camel has loaded, with the built-in ones that they lack. Ask only once. */
  public LoadedRoutes loadedRoutes() {
    return new LoadedRoutes(context, FallbackRoutes.addTo(context, features));
  }

  /**
   * Like {@link #open}, with the duties and the way in that a process needs which runs for long.
   */
  public void openAsService(LoadedRoutes routes, Collection<String> written) {
    tasks.add("words", api.words()::tend);
    tasks.add("schedules", dispatcher.scheduler()::tend);
    tasks.add("clock", clockWatch::tend);
    Heartbeat.schedule(settings.group("heartbeat"), network, secrets, tasks, this::isWell);
    if (!api.access().admitsAnyone()
        && routes.on().stream()
            .noneMatch(route -> route.isScheduled() || route.webhook().isPresent())) {
      routes.switchOnMailboxesIfNoneIs();
    }
    open(routes, written);
    clockWatch.resumeFrom(new DueTimes(store).latestStored());
  }

  /**
   * Checks the settings against the routes, then opens the database.
   *
   * @param written the names in the settings file, each of which must be in use
   */
  public void open(LoadedRoutes routes, Collection<String> written) {
    RouteGraph graph = routes.graph();
    routes.checkPlaceholders(settings, settingTypes);
    routes.mailboxes().forEach(mailbox::declare);
    routes
        .on()
        .forEach(
            route ->
                route
                    .webhook()
                    .ifPresent(signing -> api.hooks().declare(route.input().path(), signing)));
    routes.destinationUrls().forEach(use -> destinations.declare(use.getKey(), use.getValue()));
    for (String need : routes.needs()) {
      if (need.endsWith(".credentials")) {
        destinations.requireCredentials(need.substring(0, need.indexOf('.')));
      } else if (need.contains(".")) {
        settings.required(need);
      }
    }
    destinations.checkLogins(graph);
    databases.bind(routes.on(), context, settings, store, otherDatabases);
    List<String> ended = Settings.listOf(settings.optional("ended-flows").orElse(""));
    settings.faultUnread(written);
    settings.requireValid();
    RouteRules.check(context, graph, routes.on());
    routes.apply();
    routes
        .on()
        .forEach(route -> new RouteWiring(context, dispatcher, intakeFailures).guard(route, graph));
    outlines = new RouteOutlines(routes.on()).all();
    unsafeCalls = () -> UnsafeCalls.in(context, graph, routes.on(), destinations::declaresKey);
    caseSettings =
        CaseSettings.of(settings, secrets, routes.placeholders(), routes.names("destination"));
    routes
        .names("durable")
        .forEach(
            flow -> context.getRegistry().bind(flow + RunKeys.SUFFIX, new RunKeys(store, flow)));
    edits =
        new RouteEdits(
            routes, ended, Set.copyOf(store.flows().with(FlowTraits.Trait.HOUSEKEEPING)));
    SiteDatabase.open(store, secrets, edits);
  }

  /** Begins to claim steps. Camel has started, and the caller starts or tends the chores. */
  public void start() {
    RouteDatabases.warmUp(context);
    gates.start();
    dispatcher.start();
  }

  /** Lets the calls under way finish, gives back the rest, and closes the database. */
  @Override
  public void close() {
    dispatcher.drain(
        Collections.max(List.of(LONGEST_STATEMENT, destinations.longestCall())).plusSeconds(5));
    tasks.close();
    context.stop();
    try (Database db = store.db();
        Features open = features;
        RouteDatabases named = databases;
        GraphClients clients = graphs) {
      dispatcher.close();
    }
  }

  /** Whether mail is being read and alerts get out. A destination that is down does not count. */
  private boolean isWell() {
    return store.db().isAvailable()
        && !reporter.isFailing()
        && mailboxes.statuses().stream()
            .allMatch(status -> status.lastGoodPoll() != null && !status.stale());
  }

  /** A harmless try of everything outside that the routes use. */
  public List<ConnectionProbe> probes() {
    List<ConnectionProbe> probes = new ArrayList<>(mailbox.probes());
    probes.add(outbox.probe());
    probes.add(
        new ConnectionProbe(
            "database", engine.shared() ? "waybill.db.*" : "waybill.data-dir", engine::probe));
    probes.add(SiteDatabase.probe(engine, Objects.requireNonNull(edits)));
    probes.addAll(features.gather(Feature::probes));
    probes.addAll(databases.probes());
    probes.addAll(destinations.probes());
    return probes;
  }

  /** The calls of the routes that wait for a person when their outcome is unknown. */
  public List<String> unsafeCalls() {
    return unsafeCalls.get();
  }

  /** Has each destination with a login sign in anew. */
  public void forgetSessions() {
    destinations.forgetSessions();
  }

  public CamelContext camel() {
    return context;
  }

  public Store store() {
    return store;
  }

  public Secrets secrets() {
    return secrets;
  }

  public BackgroundTasks tasks() {
    return tasks;
  }

  public Dispatcher dispatcher() {
    return dispatcher;
  }

  public MailboxMonitor mailboxes() {
    return mailboxes;
  }

  public GateRegistry gates() {
    return gates;
  }

  public Features features() {
    return features;
  }

  public ApiServices api() {
    return api;
  }

  ProcessStatus status() {
    return new ProcessStatus(gates, mailboxes, outlines, destinations, caseSettings, context);
  }
}
