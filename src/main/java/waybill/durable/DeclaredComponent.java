package waybill.durable;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.camel.Endpoint;
import org.apache.camel.support.DefaultComponent;

/**
 * A component whose endpoints declare their options, so that a route's use of them can be checked.
 */
public abstract class DeclaredComponent extends DefaultComponent {
  /** Gives a component that has no state, and gets its endpoints from the supplier. */
  public static DeclaredComponent of(Supplier<DeclaredEndpoint> endpoints) {
    return new DeclaredComponent() {
      @Override
      protected DeclaredEndpoint newEndpoint() {
        return endpoints.get();
      }
    };
  }

  protected abstract DeclaredEndpoint newEndpoint();

  /**
   * Builds and validates the endpoint for one use in a route, without preparing or starting it.
   * Throws {@link IllegalArgumentException} for an option that is unknown, missing, wrong or
   * misplaced.
   */
  public final DeclaredEndpoint check(String path, Map<String, String> options, boolean isInput) {
    DeclaredEndpoint endpoint = newEndpoint();
    EndpointOptions declared = new EndpointOptions(endpoint);
    declared.requireSide(options.keySet(), isInput);
    declared.bind(path, options);
    endpoint.validate();
    return endpoint;
  }

  /** The values that its endpoints set. */
  public final List<Sets> sets() {
    return List.of(newEndpoint().getClass().getAnnotationsByType(Sets.class));
  }

  /** Options are taken as written: a + in a mail address stays a +. */
  @Override
  public boolean useRawUri() {
    return true;
  }

  @Override
  protected final Endpoint createEndpoint(String uri, String path, Map<String, Object> parameters)
      throws Exception {
    DeclaredEndpoint endpoint = newEndpoint();
    endpoint.setCamelContext(getCamelContext());
    endpoint.setComponent(this);
    endpoint.setEndpointUriIfNotSpecified(uri);
    new EndpointOptions(endpoint).bind(path, parameters);
    parameters.clear();
    endpoint.validate();
    endpoint.prepare();
    return endpoint;
  }
}
