package waybill.operate.api;

import java.util.Collection;
import java.util.List;
import java.util.ServiceLoader;
import java.util.function.Function;

/** The features of one Waybill. */
public record Features(List<Feature> all) implements AutoCloseable {
  /** Makes a new instance of each feature that this program has. */
  public static Features load() {
    return new Features(
        ServiceLoader.load(Feature.class, Feature.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .toList());
  }

  public <F extends Feature> F get(Class<F> type) {
    return all.stream().filter(type::isInstance).map(type::cast).findAny().orElseThrow();
  }

  /** What all of them have of one kind. */
  public <T> List<T> gather(Function<Feature, Collection<T>> part) {
    return all.stream().flatMap(feature -> part.apply(feature).stream()).toList();
  }

  @Override
  public void close() {
    all.forEach(Feature::close);
  }
}
