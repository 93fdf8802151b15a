package waybill.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.QuarkusApplication;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import waybill.app.LoadedRoutes;
import waybill.app.SiteDatabase;
import waybill.app.SiteLoader;
import waybill.app.Surroundings;
import waybill.app.Waybill;
import waybill.app.cases.CaseSuite;
import waybill.app.cases.TimeStepper;
import waybill.base.Causes;
import waybill.base.HttpProblem;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.Settings;
import waybill.connect.account.ConnectionProbe;
import waybill.durable.db.Database;
import waybill.durable.db.DatabaseEngine;
import waybill.durable.db.DatabaseException;
import waybill.durable.db.H2;
import waybill.durable.db.Postgres;
import waybill.durable.db.PostgresTransfer;
import waybill.durable.queue.Store;

/** The commands. Each exits with 0 if all is well. */
@Unremovable
@Singleton
@Command(
    name = "waybill",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    version = "Waybill 2.0.0",
    description = "Without a command, runs the service.")
public final class Commands implements QuarkusApplication {
  private final SiteLoader installation;
  private final PrintStream out = new PrintStream(System.out, true, UTF_8);

  private int argumentCount;

  Commands(SiteLoader installation) {
    this.installation = installation;
  }

  @Override
  public int run(String... arguments) {
    argumentCount = arguments.length;
    return new CommandLine(this)
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> {
              out.println(
                  failure instanceof Misconfigured
                          || failure instanceof DatabaseException
                          || failure instanceof HttpProblem
                      ? failure.getMessage()
                      : failure.toString());
              return 1;
            })
        .execute(arguments);
  }

  @Command(
      description =
          "Checks the settings and routes, also against the unfinished work. Then tries the mail servers, the database and each destination. Creates nothing.")
  int check() {
    try (Waybill waybill =
        installation.start(
            installation.settings(),
            Surroundings.real(Clock.systemUTC(), false),
            Commands::buildOnly)) {
      out.println("ok    settings and routes");
      waybill.unsafeCalls().forEach(call -> out.println("note  " + call));
      boolean well = true;
      for (ConnectionProbe probe : waybill.probes()) {
        try {
          out.println("ok    " + probe.name() + ": " + probe.test().call());
        } catch (ConnectionProbe.Unsure e) {
          out.println("skip  " + probe.name() + ": " + e.getMessage());
        } catch (Exception e) {
          well = false;
          String cause = Causes.line(probe.explain().apply(e), waybill.secrets());
          out.println(
              "FAIL  "
                  + probe.name()
                  + ": "
                  + cause
                  + (cause.contains("Set waybill.") ? "" : ". Check " + probe.settings()));
        }
      }
      return well ? 0 : 1;
    }
  }

  /** Has Camel build every route that the service would run, and start none. */
  private static void buildOnly(Waybill waybill, LoadedRoutes routes) {
    waybill.openAsService(routes, SiteLoader.writtenNames());
    routes.on().forEach(route -> route.definition().setAutoStartup("false"));
  }

  @Command(
      name = "try",
      description =
          "Prints each call and mail that the routes would make for a mail or a request, or why it would be held. Stores nothing.")
  int rehearse(
      @Parameters(
              paramLabel = "FILE",
              description = "A mail, or with --flow the JSON of a request.")
          Path file,
      @Option(
              names = "--flow",
              paramLabel = "FLOW",
              description = "The flow that the request starts.")
          @Nullable String flow,
      @Option(names = "--send", description = "Sends the first call, and prints its reply.")
          boolean send)
      throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new Misconfigured("There is no file " + file + ".");
    } else if (flow == null && file.toString().toLowerCase(Locale.ROOT).endsWith(".json")) {
      throw new Misconfigured(
          "Say which flow this request starts, as in: waybill try --flow lead " + file);
    }
    byte[] input = Files.readAllBytes(file);
    TryCommand trial = new TryCommand(installation.settings(), out, send);
    TimeStepper stage = trial.start(installation);
    try (Waybill waybill = stage.waybill()) {
      return trial.run(stage, flow, input) ? 0 : 1;
    }
  }

  @Command(
      description =
          "Runs the cases in the *.test.yaml files beside the routes. Reaches nothing outside, and stores nothing.")
  int test(
      @Parameters(
              paramLabel = "FILE",
              defaultValue = "routes",
              description = "Test files, or folders with some.")
          List<Path> places,
      @Option(
              names = "--crash",
              description = "Repeats each case with a crash, a lost reply and a 502 at every call.")
          boolean crash,
      @Option(
              names = "--junit",
              paramLabel = "XML",
              description = "Writes a JUnit report into this file.")
          @Nullable Path junit,
      @Option(names = "--part", hidden = true) boolean part)
      throws IOException, InterruptedException {
    return new CaseSuite(installation, out, crash, this::program).run(places, junit, !part) ? 0 : 1;
  }

  /** The command line of this process, without Waybill's own arguments. */
  private List<String> program() {
    ProcessHandle.Info process = ProcessHandle.current().info();
    String[] all =
        process
            .arguments()
            .orElseThrow(
                () ->
                    new Misconfigured(
                        "These files have different settings. On this system, test them one at a time."));
    return Stream.concat(
            process.command().stream(), Stream.of(all).limit((long) all.length - argumentCount))
        .toList();
  }

  @Command(
      description =
          "Makes a site's folder, with settings, routes and test cases. Overwrites nothing.")
  void init(@Parameters(paramLabel = "FOLDER") Path folder) throws IOException {
    new SiteWriter(out).init(folder);
  }

  @Command(
      description =
          "Writes the built-in routes and their cases into a folder, to edit. Overwrites nothing.")
  void routes(@Parameters(paramLabel = "FOLDER", defaultValue = "routes") Path folder)
      throws IOException {
    new SiteWriter(out).routes(folder);
  }

  @Command(
      description =
          "Tells Waybill that its database was restored, as by pg_restore. Run it before you start any node.")
  void restored() {
    Settings settings = installation.settings();
    DatabaseEngine engine = DatabaseEngine.from(settings);
    settings.requireValid();
    try (Database db = Database.open(engine)) {
      Store store = Store.on(db, Clock.systemUTC());
      if (!store.names().awaitUnloaded(any -> true)) {
        throw new Misconfigured(
            "A node is running on this database. Stop all nodes, and try again.");
      }
      out.println(SiteDatabase.noteRestore(store));
    }
  }

  @Command(
      name = "move-to-postgres",
      description =
          "Moves the database in waybill.data-dir into the empty one at waybill.db.url. Stop the service first.")
  int moveToPostgres() throws SQLException, IOException {
    Settings settings = installation.settings();
    settings.required("db.url");
    Optional<Postgres> target = Postgres.from(settings.group("db"));
    H2 source = H2.from(settings);
    settings.requireValid();
    PostgresTransfer.move(source, target.orElseThrow())
        .forEach((table, rows) -> out.println(table + ": " + rows));
    out.println("Moved. The old file is kept as waybill.moved.mv.db.");
    return 0;
  }
}
