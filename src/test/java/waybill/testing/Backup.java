package waybill.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import waybill.app.SiteDatabase;
import waybill.base.settings.Settings;
import waybill.durable.db.Database;
import waybill.durable.db.DatabaseEngine;
import waybill.durable.db.H2;
import waybill.durable.queue.Store;

/** A backup as the manual has it made and restored: a zip file of H2, or a dump of PostgreSQL. */
public record Backup(Path file) {
  public static Backup of(InProcess world) throws IOException {
    return world.store().db().engine() instanceof H2 embedded
        ? new Backup(embedded.backUp(world.store().db()))
        : dump(world);
  }

  public static Backup of(Packaged world) throws IOException {
    if (TestDatabase.isPostgres()) {
      return dump(world);
    }
    Path zip = world.folder.resolve("backup.zip");
    HttpURLConnection call =
        (HttpURLConnection) URI.create(world.url() + "/api/backup").toURL().openConnection();
    call.setRequestMethod("POST");
    call.setRequestProperty("Authorization", Http.basicHeader("admin", Packaged.ADMIN_PASSWORD));
    try (InputStream in = call.getInputStream()) {
      Files.copy(in, zip, StandardCopyOption.REPLACE_EXISTING);
    }
    return new Backup(zip);
  }

  private static Backup dump(World world) {
    Path dump = world.folder.resolve("backup.dump");
    Packaged.run(
        "pg_dump", "--format=custom", "--file=" + dump, "--schema=" + schemaOf(world), server());
    return new Backup(dump);
  }

  public void restore(InProcess world) throws IOException {
    putBack(world);
    if (TestDatabase.isPostgres()) {
      try (Database db = Database.open(DatabaseEngine.from(new Settings(world.settings())))) {
        SiteDatabase.noteRestore(Store.on(db, world.clock));
      }
    }
  }

  public void restore(Packaged world) throws IOException {
    putBack(world);
    if (TestDatabase.isPostgres()) {
      assertThat(world.exitOf("restored")).as(world::log).isZero();
    }
  }

  private void putBack(World world) throws IOException {
    if (TestDatabase.isPostgres()) {
      TestDatabase.execute("drop schema " + schemaOf(world) + " cascade");
      Packaged.run("pg_restore", "--dbname=" + server(), file.toString());
      return;
    }
    try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(file))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Files.copy(
            zip,
            world.folder.resolve("data").resolve(entry.getName()),
            StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  private static String schemaOf(World world) {
    return world.settings().get("waybill.db.url").replaceFirst(".*currentSchema=", "");
  }

  private static String server() {
    return "postgresql://postgres:postgres@127.0.0.1:" + TestDatabase.port() + "/postgres";
  }
}
