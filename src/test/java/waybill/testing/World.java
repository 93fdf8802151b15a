package waybill.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What surrounds one Waybill: a folder, a mail server, Flowfinity, and the settings that name them.
 */
public abstract class World implements AutoCloseable {
  public static final String OPERATOR = "ops+waybill@example.com";
  public static final String FLOWFINITY_PASSWORD = "p&ss w0rd+${y}\"";

  public final Path folder;
  public final Flowfinity flowfinity;
  public final MailServer mail = new MailServer(false);
  public final Link imap = new Link(mail.imapPort());
  public final Link smtp = new Link(mail.smtpPort());

  protected final Map<String, String> settings = new LinkedHashMap<>();

  private final Deque<AutoCloseable> parts = new ArrayDeque<>(List.of(imap, smtp, mail));

  protected World(Clock clock) {
    try {
      folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "world-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    flowfinity = own(new Flowfinity(clock));
    set("data-dir", folder.resolve("data"));
    set("imap.host", "127.0.0.1", "imap.port", imap.port(), "imap.security", "none");
    set("imap.username", "leads", "imap.password", MailServer.PASSWORD, "imap.poll", "200ms");
    set("smtp.host", "127.0.0.1", "smtp.port", smtp.port(), "smtp.security", "none");
    set("smtp.from", "waybill@example.com", "alert.to", OPERATOR);
    set("flowfinity.url", flowfinity.url() + "/CaptureLead", "flowfinity.time-zone", "UTC");
    set("flowfinity.username", "integration", "flowfinity.password", FLOWFINITY_PASSWORD);
    if (TestDatabase.isPostgres()) {
      TestDatabase.settings("db", TestDatabase.postgres()).forEach(this::set);
    }
  }

  /** Names without {@code waybill.}, each followed by its value. */
  public final void set(Object... pairs) {
    for (int i = 0; i < pairs.length; i += 2) {
      settings.put("waybill." + pairs[i], pairs[i + 1].toString());
    }
  }

  public final Map<String, String> settings() {
    return new HashMap<>(settings);
  }

  public final void unset(String prefix) {
    settings.keySet().removeIf(name -> name.startsWith("waybill." + prefix));
  }

  /** Closes the part with this world. */
  public final <T extends AutoCloseable> T own(T part) {
    parts.addFirst(part);
    return part;
  }

  /** Writes a file into this world's own copy of the routes. */
  public final void route(String file, String text) {
    Path routes = folder.resolve("routes");
    try {
      if (!Files.exists(routes)) {
        try (Stream<Path> shipped = Files.walk(Path.of("routes"))) {
          for (Path each : shipped.toList()) {
            Files.copy(each, folder.resolve(each));
          }
        }
      }
      Files.writeString(routes.resolve(file), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public final void editRoute(String file, String from, String to) throws IOException {
    String shipped = Files.readString(Path.of("routes", file));
    assertThat(shipped).contains(from);
    route(file, shipped.replace(from, to));
  }

  /** The text of each alert so far, subject first. */
  public final List<String> alerts() {
    return mail.sentTo(OPERATOR).stream().map(sent -> sent.subject() + "\n" + sent.text()).toList();
  }

  public final String alertText() {
    return String.join("\n", alerts());
  }

  /**
   * Gives a site without a database one that has its tables, which spares a start the migrations.
   */
  final void provideTables() {
    Path data = folder.resolve("data");
    if (data.toString().equals(settings.get("waybill.data-dir"))
        && !settings.containsKey("waybill.db.url")
        && !Files.exists(data)) {
      TestDatabase.copyEmptyH2(data);
    }
  }

  public abstract void stop();

  @Override
  public void close() throws IOException {
    stop();
    for (AutoCloseable part : parts) {
      try {
        part.close();
      } catch (Exception e) {
        throw new IOException(e);
      }
    }
    try (Stream<Path> files = Files.walk(folder)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    }
  }
}
