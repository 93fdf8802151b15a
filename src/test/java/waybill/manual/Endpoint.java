package waybill.manual;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Field;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import waybill.base.settings.Settings;
import waybill.durable.Sets;

/** One of Waybill's endpoints, as Camel's annotations on its class describe it. */
record Endpoint(UriEndpoint declared, UriPath path, List<Option> options, List<Sets> sets) {
  /** The side of a route on which an endpoint stands. */
  enum Side {
    FROM("consumer"),
    TO("producer");

    private final String label;

    Side(String label) {
      this.label = label;
    }

    String word() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * @param actions those that take the option; none means all
   */
  record Option(
      String name, Class<?> type, UriParam declared, boolean required, List<String> actions) {
    static Option of(Field field) {
      UriParam declared = field.getAnnotation(UriParam.class);
      Metadata metadata = field.getAnnotation(Metadata.class);
      return new Option(
          declared.name().isEmpty() ? field.getName() : declared.name(),
          field.getType(),
          declared,
          metadata != null && metadata.required(),
          metadata == null ? List.of() : List.of(metadata.applicableFor()));
    }

    List<String> choices() {
      return Settings.listOf(declared.enums());
    }

    boolean isFor(String action) {
      return actions.isEmpty() || actions.contains(action);
    }
  }

  static List<Endpoint> all() {
    return new ClassFileImporter()
        .withImportOption(new ImportOption.DoNotIncludeTests()).importPackages("waybill").stream()
            .filter(type -> type.isAnnotatedWith(UriEndpoint.class))
            .map(JavaClass::reflect)
            .map(Endpoint::of)
            .sorted(Comparator.comparing(Endpoint::scheme))
            .toList();
  }

  private static Endpoint of(Class<?> type) {
    List<Field> fields = List.of(type.getDeclaredFields());
    return new Endpoint(
        type.getAnnotation(UriEndpoint.class),
        fields.stream()
            .map(field -> field.getAnnotation(UriPath.class))
            .filter(Objects::nonNull)
            .findAny()
            .orElseThrow(),
        fields.stream()
            .filter(field -> field.isAnnotationPresent(UriParam.class))
            .map(Option::of)
            .sorted(Comparator.comparing(Option::name))
            .toList(),
        List.of(type.getAnnotationsByType(Sets.class)));
  }

  String scheme() {
    return declared.scheme();
  }

  /** The words that may follow the colon. It is empty if any name may. */
  List<String> actions() {
    return Settings.listOf(path.enums());
  }

  boolean worksAs(Side side) {
    return !(side == Side.FROM ? declared.producerOnly() : declared.consumerOnly());
  }

  List<Option> optionsOn(Side side) {
    return options.stream()
        .filter(option -> List.of("", side.label).contains(option.declared().label()))
        .toList();
  }
}
