package waybill.app;

import java.time.Duration;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.camel.CamelContext;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;
import waybill.durable.DeclaredComponent;
import waybill.durable.patterns.EndpointUri;
import waybill.durable.patterns.LoadedRoute;

/**
 * Checks the settings that routes insert. A setting is any text, unless the routes' defaults
 * declare its type or it is the value of an endpoint's option.
 *
 * @param defaults the entries of {@code defaults.properties}
 */
record SettingTypes(CamelContext context, Settings settings, Map<String, String> defaults) {
  /** Begins the name of an entry that declares a type. The setting's whole name follows. */
  static final String PREFIX = "type.";

  /** Notes a fault if the route, which inserts this setting, cannot use its value. */
  void check(String key, LoadedRoute route) {
    Optional.ofNullable(defaults.get(PREFIX + settings.name(key)))
        .ifPresent(type -> checkDeclared(key, type.toLowerCase(Locale.ROOT)));
    settings
        .optional(key)
        .filter(any -> !Secrets.isSecretName(key))
        .ifPresent(
            value -> {
              checkOption(key, value, route.input(), true);
              route.targets().forEach(uri -> checkOption(key, value, uri, false));
            });
  }

  private void checkDeclared(String key, String type) {
    if (type.equals("duration")) {
      settings.duration(key, Duration.ZERO);
    } else if (type.equals("zone")) {
      settings.parsed(key, "a time zone such as Europe/Berlin or UTC", ZoneId::of);
    } else if (Settings.listOf(type).size() > 1) {
      settings.choice(key, Settings.listOf(type).toArray(String[]::new));
    } else {
      throw new Misconfigured(
          PREFIX
              + settings.name(key)
              + " in defaults.properties must be duration, zone, or a list of choices with commas.");
    }
  }

  /** An endpoint quotes the value that it refuses. Any other refusal is the route's own fault. */
  private void checkOption(String key, String value, EndpointUri uri, boolean isInput) {
    if (uri.options().containsValue(value)
        && context.hasComponent(uri.scheme()) instanceof DeclaredComponent component) {
      try {
        component.check(uri.path(), uri.options(), isInput);
      } catch (IllegalArgumentException refusal) {
        if (String.valueOf(refusal.getMessage()).contains("'" + value + "'")) {
          settings.fault(key, "is refused by " + uri.name() + ", because " + refusal.getMessage());
        }
      }
    }
  }
}
