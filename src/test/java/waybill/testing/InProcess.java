package waybill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import waybill.app.RouteFolder;
import waybill.app.Surroundings;
import waybill.app.Waybill;
import waybill.app.cases.TimeStepper;
import waybill.base.settings.Settings;
import waybill.durable.db.DatabaseException;
import waybill.durable.history.History;
import waybill.durable.history.RunSearch;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.ManualRetries;
import waybill.durable.queue.NewRun;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.RunRestarter;
import waybill.durable.queue.Store;
import waybill.durable.queue.UnknownCall;
import waybill.operate.alert.AlertRaiser;

/** The real routes, components and database in the test's JVM, on a clock that the test moves. */
public final class InProcess extends World {
  public final TestClock clock;

  private CamelContext camel;
  private Waybill waybill;
  private Settings started;
  private volatile boolean crashed;

  public InProcess() {
    this(new TestClock());
  }

  private InProcess(TestClock clock) {
    super(clock);
    this.clock = clock;
  }

  public void start() {
    provideTables();
    camel = new DefaultCamelContext();
    camel.setSourceLocationEnabled(true);
    Path routes =
        Files.exists(folder.resolve("routes")) ? folder.resolve("routes") : Path.of("routes");
    started = new Settings(settings);
    waybill =
        new Waybill(
            camel,
            started,
            new Waybill.Place(new RouteFolder("file:" + routes), URI.create("http://127.0.0.1:1")),
            Surroundings.real(clock, true));
    try (Stream<Path> files = Files.list(routes)) {
      PluginHelper.getRoutesLoader(camel)
          .loadRoutes(
              files
                  .filter(file -> file.toString().matches(".*\\.camel\\.(yaml|xml)"))
                  .sorted()
                  .map(file -> ResourceHelper.resolveResource(camel, "file:" + file))
                  .toList());
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    waybill.openAsService(waybill.loadedRoutes(), List.of());
    if (crashed) { // on PostgreSQL the leases would run out by the real clock
      store()
          .db()
          .change(
              sql ->
                  sql.update(
                      "update pending set due_at = ? where state = 'running'", Instant.EPOCH));
      crashed = false;
    }
    camel.start();
    waybill.start();
    waybill.tasks().start();
  }

  @Override
  public void stop() {
    if (waybill != null) {

      try {
        waybill.close();
      } catch (DatabaseException e) {
        assertThat(crashed).as("%s", e).isTrue();
      }
      waybill = null;
    }
  }

  /** Cuts Waybill off from its database, so that it stores no more than if it were killed now. */
  public void crash() {
    crashed = true;
    store().db().close();
  }

  public boolean hasCrashed() {
    return crashed;
  }

  public void restart() {
    stop();
    start();
  }

  /** Leaves the quick redeliveries out, which wait by the real clock. */
  public void withoutRedelivery() throws IOException {
    editRoute("redelivery.camel.yaml", "maximumRedeliveries: 2", "maximumRedeliveries: 0");
  }

  /** Keeps the quick redeliveries, without their pauses. */
  public void withInstantRedelivery() throws IOException {
    editRoute("redelivery.camel.yaml", "redeliveryDelay: 500", "redeliveryDelay: 1");
  }

  public Waybill waybill() {
    return waybill;
  }

  public Settings started() {
    return started;
  }

  public CamelContext camel() {
    return camel;
  }

  public Store store() {
    return waybill.store();
  }

  public int count(String from, Object... values) {
    return store().db().read(sql -> sql.count("select count(*) as n from " + from, values));
  }

  /** Starts runs as the API does, and gives the first one's id. */
  public long submit(String flow, String json, String... keys) {
    Payload payload =
        new Payload(Payload.Form.BYTES, "application/json", json.getBytes(UTF_8), "{}");
    List<NewRun> runs =
        Stream.of(keys)
            .map(key -> RunOrigin.of(key, clock.instant()))
            .map(
                origin ->
                    new NewRun(
                        origin, waybill.dispatcher().asFirst(new NewStep(flow, payload), origin)))
            .toList();
    return store().db().write(sql -> store().starts().startAll(sql, runs)).get(0).id();
  }

  public void submitLeads(String prefix, int count) {
    submit(
        "lead",
        Mails.SAMPLE,
        IntStream.range(0, count).mapToObj(n -> prefix + n).toArray(String[]::new));
  }

  public History.Run run(long id) {
    return store().db().read(sql -> History.run(sql, id)).orElseThrow();
  }

  public List<History.Run> runs(String flow) {
    return store()
        .db()
        .read(sql -> RunSearch.of(null, null).page(sql, Long.MAX_VALUE, 100_000))
        .runs()
        .stream()
        .filter(run -> run.flow().equals(flow))
        .toList();
  }

  /** The ids of the runs that a search finds, newest first, without the alerts. */
  public List<Long> found(String text) {
    eventually(() -> assertThat(waybill.api().words().catchUp()).isTrue());
    RunSearch search =
        new RunSearch(
            null, null, null, text, null, null, null, null, null, Set.of(AlertRaiser.FLOW));
    return store().db().read(sql -> search.page(sql, Long.MAX_VALUE, 100_000)).runs().stream()
        .map(History.Run::id)
        .toList();
  }

  public List<History.Try> attempts(long id) {
    return store().db().read(sql -> History.attempts(sql, id, Long.MAX_VALUE, Integer.MAX_VALUE));
  }

  public String result(long id) {
    return new String(
        store().db().read(sql -> History.result(sql, id)).orElseThrow().body(), UTF_8);
  }

  public void retry(long id) {
    store().db().write(sql -> new ManualRetries(store()).retry(sql, id));
  }

  public List<UnknownCall> unknownCalls(long id) {
    return store().db().read(sql -> UnknownCall.of(sql, id));
  }

  /** Answers the run's first open question. */
  public void decide(long id, JournalEntry.Decision decision, String reply) {
    String call = unknownCalls(id).get(0).id();
    store()
        .db()
        .write(
            sql ->
                new ManualRetries(store()).decide(sql, id, call, decision, reply.getBytes(UTF_8)));
  }

  public boolean runAgain(long id) {
    return store().db().write(sql -> new RunRestarter(store()).restart(sql, id, null));
  }

  public void cancel(long id) {
    store().db().write(sql -> store().runs().cancel(sql, id, "cancelled by a test"));
  }

  public void awaitState(long id, String state) {
    eventually(() -> assertThat(run(id).state()).as("%s", run(id)).isEqualTo(state));
  }

  /** Waits until nothing more can happen at the clock's present time. */
  public void settle() {
    new TimeStepper(waybill, clock).settle(Patience.limit());
  }

  /** Moves the clock once, and lets all happen that then can. */
  public void advance(Duration time) {
    settle();
    clock.advance(time);
    settle();
  }

  /** Moves the clock in steps until the run is in that state. */
  public void advanceUntil(long id, String state, Duration step) {
    settle();
    for (int steps = 0; steps < 2000 && !run(id).state().equals(state); steps++) {
      advance(step);
    }
    assertThat(run(id).state()).as("%s", run(id)).isEqualTo(state);
  }
}
