package waybill.durable.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.ResourceProvider;
import org.flywaydb.core.api.callback.Callback;
import org.flywaydb.core.api.output.MigrateResult;
import org.flywaydb.core.api.resource.LoadableResource;
import org.flywaydb.core.internal.resource.classpath.ClassPathResource;
import org.jspecify.annotations.Nullable;

/**
 * A set of tables, which Flyway keeps up to date.
 *
 * @param history the table in which Flyway notes the scripts that it has run
 */
public record Schema(String history, List<String> scripts) {

  /**
   * The migration scripts. They are listed because a native binary has no class path to scan, and a
   * test compares the list with the files.
   */
  private static final List<String> OWN =
      List.of(
          "db/migration/V1__runs.sql",
          "db/migration/V2__gates_and_mailboxes.sql",
          "db/migration/V3__people.sql",
          "db/migration/V6__call_journal.sql",
          "db/migration/V7__no_memo.sql",
          "db/migration/V8__refresh_token.sql",
          "db/migration/V9__schedules_signals_joins.sql",
          "db/migration/V10__sent_replies.sql",
          "db/migration/V11__names_and_words.sql",
          "db/migration/V12__retired_links.sql",
          "db/migration/V14__waits_in_the_journal.sql",
          "db/migration/V15__named_lease.sql",
          "db/migration/V16__nothing_left_of_purged_runs.sql",
          "db/migration/V17__restores_crashes_and_names.sql",
          "db/migration/V18__batches_entries_and_graph.sql",
          "db/migration/V20__sliced_variables.sql");

  /** Waybill's tables and those of its features. */
  static Schema whole() {
    return new Schema(
        "flyway_schema_history",
        Stream.concat(OWN.stream(), features().flatMap(tables -> tables.scripts().stream()))
            .toList());
  }

  static Stream<FeatureTables> features() {
    return ServiceLoader.load(FeatureTables.class, FeatureTables.class.getClassLoader()).stream()
        .map(ServiceLoader.Provider::get);
  }

  /** Returns whether the tables were not there before. */
  boolean migrate(DataSource source, DatabaseEngine engine) {
    List<LoadableResource> wanted =
        scripts.stream()
            .filter(script -> engine.shared() || !script.contains("-postgres/"))
            .<LoadableResource>map(
                script -> new ClassPathResource(null, script, Schema.class.getClassLoader(), UTF_8))
            .toList();
    if (hasRunExactly(wanted, source, engine)) {
      return false;
    }
    Flyway flyway =
        Flyway.configure()
            .dataSource(source)
            .table(history)
            .resourceProvider(new Listed(wanted))
            .javaMigrationClassProvider(List::of)
            .skipDefaultCallbacks(true)
            .callbacks(engine.shared() ? new Callback[0] : new Callback[] {new FewRowsInMemory()})
            // H2 commits whenever its cache of ids runs out, so its cache is large.
            // PostgreSQL gets none, because its sessions would then draw ids out of order.
            .placeholders(
                Map.of(
                    "id_cache",
                    engine.shared() ? "1" : "10000",
                    "stored",
                    engine.shared() ? "stored" : ""))
            .baselineOnMigrate(true)
            .baselineVersion("0")
            .ignoreMigrationPatterns(new String[0]) // refuse a schema from a later release
            .load();
    try {
      MigrateResult result = engine.shared() ? migrateBesideOthers(flyway) : flyway.migrate();
      String first = wanted.get(0).getFilename();
      return result.migrations.stream().anyMatch(ran -> first.startsWith("V" + ran.version + "_"));
    } catch (FlywayException e) {
      throw new DatabaseException(
          "The tables in " + engine + " cannot be brought up to date: " + e.getMessage());
    }
  }

  /** Asking Flyway the same takes a large part of the start-up. */
  private boolean hasRunExactly(
      List<LoadableResource> wanted, DataSource source, DatabaseEngine engine) {
    try (Connection connection = source.getConnection();
        Sql sql = new Sql(connection, engine.shared())) {
      return sql.hasTable(history)
          && sql
              .list(
                  "select script, success from "
                      + history
                      + " where type <> 'BASELINE' and version is not null",
                  row -> row.flag("success") ? row.text("script").replaceFirst(".*/", "") : "")
              .stream()
              .sorted()
              .toList()
              .equals(wanted.stream().map(LoadableResource::getFilename).sorted().toList());
    } catch (SQLException e) {
      throw new DatabaseException(e);
    }
  }

  /**
   * Flyway looks for its history table before it takes its lock, and fails if another node makes
   * the table just then. A second try finds the table. Any other failure comes again, because
   * PostgreSQL has rolled the script back.
   */
  private static MigrateResult migrateBesideOthers(Flyway flyway) {
    try {
      return flyway.migrate();
    } catch (FlywayException e) {
      return flyway.migrate();
    }
  }

  private record Listed(List<LoadableResource> scripts) implements ResourceProvider {
    @Override
    public @Nullable LoadableResource getResource(String name) {
      return null;
    }

    @Override
    public Collection<LoadableResource> getResources(String start, String[] ends) {
      return scripts.stream().filter(script -> script.getFilename().startsWith(start)).toList();
    }
  }
}
