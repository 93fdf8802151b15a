package waybill.durable;

import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import waybill.base.settings.LikelyWord;
import waybill.base.settings.Settings;

/**
 * Sets an endpoint's fields from a URI, by Camel's annotations on them. A {@code label} of {@code
 * consumer} or {@code producer} names an option's side, and {@code applicableFor} the paths that
 * take it.
 */
record EndpointOptions(DeclaredEndpoint endpoint) {
  /** Refuses the endpoint, or an option, on the wrong side of a route. */
  void requireSide(Set<String> given, boolean isInput) {
    UriEndpoint declared = endpoint.getClass().getAnnotation(UriEndpoint.class);
    String other = isInput ? "to: " : "from: ";
    if (isInput ? declared.producerOnly() : declared.consumerOnly()) {
      throw new IllegalArgumentException("it works only as " + other + declared.syntax());
    }
    options()
        .forEach(
            (name, field) -> {
              if (given.contains(name)
                  && field
                      .getAnnotation(UriParam.class)
                      .label()
                      .equals(isInput ? "producer" : "consumer")) {
                throw new IllegalArgumentException(
                    "the option "
                        + name
                        + " does nothing here. It belongs on "
                        + other
                        + declared.syntax());
              }
            });
  }

  void bind(String path, Map<String, ?> given) {
    Field name = fields(UriPath.class).findAny().orElseThrow();
    set(name, "the name", name.getAnnotation(UriPath.class).enums(), path);
    Map<String, Field> options = options();
    options.values().removeIf(field -> !appliesTo(field, path));
    for (String option : given.keySet()) {
      if (!options.containsKey(option)) {
        throw new IllegalArgumentException(
            "it has no option "
                + option
                + "."
                + LikelyWord.question(option, options.keySet())
                + " It takes "
                + (options.isEmpty() ? "none" : String.join(", ", options.keySet())));
      }
    }
    options.forEach(
        (option, field) -> {
          Object value = given.get(option);
          Metadata metadata = field.getAnnotation(Metadata.class);
          if (value instanceof Collection) {
            throw new IllegalArgumentException("the option " + option + " is given twice");
          } else if (value != null && !value.toString().isBlank()) {
            set(field, option, field.getAnnotation(UriParam.class).enums(), value.toString());
          } else if (metadata != null && metadata.required()) {
            throw new IllegalArgumentException("the option " + option + " is missing");
          }
        });
  }

  private static boolean appliesTo(Field option, String path) {
    Metadata metadata = option.getAnnotation(Metadata.class);
    return metadata == null
        || metadata.applicableFor().length == 0
        || List.of(metadata.applicableFor()).contains(path);
  }

  private Map<String, Field> options() {
    Map<String, Field> options = new TreeMap<>();
    fields(UriParam.class)
        .forEach(
            field -> {
              String name = field.getAnnotation(UriParam.class).name();
              options.put(name.isEmpty() ? field.getName() : name, field);
            });
    return options;
  }

  private Stream<Field> fields(Class<? extends Annotation> kind) {
    return Stream.of(endpoint.getClass().getDeclaredFields())
        .filter(field -> field.isAnnotationPresent(kind));
  }

  private void set(Field field, String name, String enums, String text) {
    Class<?> type = field.getType();
    String choices = type == boolean.class ? "true,false" : enums;
    String value =
        choices.isEmpty()
            ? text
            : Settings.listOf(choices).stream()
                .filter(
                    choice ->
                        field.isAnnotationPresent(UriPath.class)
                            ? choice.equals(text)
                            : choice.equalsIgnoreCase(text.strip()))
                .findAny()
                .orElseThrow(
                    () ->
                        new IllegalArgumentException(
                            name
                                + " must be one of "
                                + choices.replace(",", ", ")
                                + ", not '"
                                + text
                                + "'"));
    if (type == int.class && !value.matches("\\s*[1-9]\\d{0,5}\\s*")) {
      throw new IllegalArgumentException(
          name + " must be a whole number above 0, not '" + text + "'");
    }
    try {
      field.setAccessible(true);
      field.set(endpoint, convert(type, value));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Object convert(Class<?> type, String text) {
    if (type == boolean.class) {
      return Boolean.valueOf(text);
    } else if (type == int.class) {
      return Integer.valueOf(text.strip());
    } else if (type == Duration.class) {
      return Settings.durationOf(text);
    }
    return type == List.class ? Settings.listOf(text) : text;
  }
}
