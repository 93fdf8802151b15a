package waybill.app;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;

/** The settings that shape what the routes do, for a run that the console saves as a test case. */
final class CaseSettings {
  private static final List<String> OF_A_DESTINATION =
      List.of(
          "body",
          "idempotency-header",
          "idempotency-field",
          "no-effect",
          "new-key-after-500",
          "retry-header");

  private CaseSettings() {}

  /** Secrets and URLs are left out. So are the addresses of alerts, which have a stand-in. */
  static Map<String, String> of(
      Settings settings, Secrets secrets, Set<String> placeholders, List<String> destinations) {
    Map<String, String> chosen = new TreeMap<>();
    Stream.of(
            placeholders.stream(),
            Stream.of("imap.allowed-senders", "retry.first-delay", "retry.max-delay"),
            destinations.stream()
                .flatMap(name -> OF_A_DESTINATION.stream().map(key -> name + "." + key)))
        .flatMap(keys -> keys)
        .filter(
            key ->
                settings.isGiven(settings.name(key))
                    && !Secrets.isSecretName(key)
                    && !key.matches(".*url|alert\\.to"))
        .forEach(
            key ->
                settings
                    .optional(key)
                    .filter(value -> secrets.hide(value).equals(value))
                    .ifPresent(value -> chosen.put(settings.name(key), value)));
    return chosen;
  }
}
