package waybill.base.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.durable.db.Postgres;
import waybill.testing.IdentityProvider;
import waybill.testing.InProcess;
import waybill.testing.OneDatabase;
import waybill.testing.Services;

/** Holds application.properties against what the code and the routes read. */
@OneDatabase
class DocumentedSettingsTest {
  private static final String DESTINATION =
      "^waybill\\.(flowfinity|provisioner|stripe|mailchimp|graph|vendor|contacts)\\.";

  @AutoClose private final InProcess world = new InProcess();

  @Test
  void theFileListsEverySettingWithItsDefaultAndNoOther() throws Exception {
    Map<String, String> documented = new TreeMap<>();
    Pattern.compile("(?m)^#(waybill\\S+?)=(.*)$")
        .matcher(Files.readString(Path.of("application.properties")))
        .results()
        .forEach(line -> documented.put(Settings.canonical(line.group(1)), line.group(2)));
    Services.of(world, world.clock, Duration.ZERO);
    new IdentityProvider(world);
    world.unset("imap.password");
    world.unset("imap.security");
    world.unset("smtp.security");
    for (String group : List.of("imap.", "smtp.")) {
      world.set(
          group + "username",
          "u",
          group + "token-url",
          "http://127.0.0.1:1",
          group + "client-id",
          "i",
          group + "client-secret",
          "s");
    }
    world.set(
        "vendor.url",
        "http://127.0.0.1:1",
        "provisioner.url",
        "http://127.0.0.1:1",
        "heartbeat.url",
        "http://127.0.0.1:1");
    world.set("lead.form-subject", "Form", "lead.sheet-subject", "Sheet");
    world.set("contacts.url", "http://127.0.0.1:1", "webhooks.lead-webhook.secret", "s");
    world.set("api-keys.name.secret", "x".repeat(16), "api-keys.name.flows", "lead");
    world.start();
    Map<String, String> read = new TreeMap<>(world.started().read());
    read.remove("waybill.links"); // Waybill's own, for routes
    Settings servers =
        new Settings(
            Map.of(
                "waybill.db.url",
                "",
                "waybill.db.username",
                "u",
                "waybill.invoices.db.username",
                "u"));
    Stream.of("db", "invoices.db").forEach(group -> Postgres.from(servers.group(group)));
    read.putAll(servers.read());

    UnaryOperator<String> general =
        name ->
            name.replaceFirst(DESTINATION, "waybill.name.")
                .replace("webhooks.lead.webhook.", "webhooks.flow.");
    assertThat(
            read.keySet().stream()
                .filter(
                    name ->
                        !documented.containsKey(name)
                            && !documented.containsKey(general.apply(name))))
        .isEmpty();
    assertThat(Stream.concat(read.keySet().stream(), read.keySet().stream().map(general)))
        .containsAll(documented.keySet());
    read.forEach(
        (name, fallback) -> {
          String stated = documented.getOrDefault(name, documented.get(general.apply(name)));
          if (!fallback.isEmpty()) {
            assertThat(fallback.startsWith("PT") ? Settings.durationOf(stated).toString() : stated)
                .as(name)
                .isEqualTo(fallback);
          }
        });
  }
}
