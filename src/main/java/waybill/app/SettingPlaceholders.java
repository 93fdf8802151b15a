package waybill.app;

import java.util.Optional;
import org.apache.camel.Ordered;
import org.apache.camel.spi.PropertiesComponent;
import org.apache.camel.spi.PropertiesFunction;
import org.apache.camel.spi.PropertiesSource;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;

/** Lets routes see settings exactly as Java does, and ask with {@code needs:} whether any exist. */
record SettingPlaceholders(Settings settings, Secrets secrets)
    implements PropertiesSource, PropertiesFunction, Ordered {
  private static final String PREFIX = "waybill.";

  void install(PropertiesComponent properties) {
    properties.addPropertiesSource(this);
    properties.addPropertiesFunction(this);
    properties.addPropertiesFunction(new Has(settings));
  }

  /** {@code has:NAME} is true if that one setting exists. */
  private record Has(Settings settings) implements PropertiesFunction {
    @Override
    public String getName() {
      return "has";
    }

    @Override
    public String apply(String name) {
      return String.valueOf(settings.optional(name.strip()).isPresent());
    }
  }

  @Override
  public String getName() {
    return "needs";
  }

  @Override
  public @Nullable String getProperty(String name) {
    Optional<String> value =
        name.startsWith(PREFIX)
            ? settings.optional(name.substring(PREFIX.length()))
            : Optional.empty();
    value.filter(any -> Secrets.isSecretName(name)).ifPresent(secrets::add);
    return value.orElse(null);
  }

  /**
   * True if any setting exists in a group that the list names. All of the list are then required.
   */
  @Override
  public String apply(String list) {
    return String.valueOf(
        Settings.listOf(list).stream()
            .anyMatch(key -> settings.group(key.replaceFirst("\\.[^.]*$", "")).anySet()));
  }

  @Override
  public int getOrder() {
    return Ordered.HIGHEST;
  }
}
