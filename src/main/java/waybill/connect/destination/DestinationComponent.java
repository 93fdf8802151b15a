package waybill.connect.destination;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.camel.Processor;
import waybill.base.settings.Settings;
import waybill.connect.account.AddressParser;
import waybill.connect.account.ConnectionProbe;
import waybill.durable.DeclaredComponent;
import waybill.durable.DeclaredEndpoint;
import waybill.durable.Hold;
import waybill.durable.patterns.RouteGraph;

/**
 * {@code destination:NAME} calls the HTTP service that the {@code waybill.NAME.*} settings
 * describe.
 */
public final class DestinationComponent extends DeclaredComponent {
  private final Settings settings;
  private final OutboundServices outbound;
  private final Map<String, Destination> destinations = new ConcurrentSkipListMap<>();
  private final Set<String> calledWithoutPath = ConcurrentHashMap.newKeySet();
  private final Map<String, ServiceClient> clients = new TreeMap<>();

  public DestinationComponent(Settings settings, OutboundServices outbound) {
    this.settings = settings;
    this.outbound = outbound;
  }

  /** Reads the destination's settings, noting what is wrong with them. */
  public void declare(String name, String urlSetting) {
    url(name, urlSetting);
  }

  /** Notes a fault for each login route that is missing, or does more than sign in. */
  public void checkLogins(RouteGraph graph) {
    for (String name : destinations.keySet()) {
      Settings group = settings.group(name);
      group
          .optional("login")
          .ifPresent(
              route ->
                  graph
                      .from(route)
                      .ifPresentOrElse(
                          login ->
                              login.targets().stream()
                                  .filter(uri -> !uri.scheme().matches("destination|read"))
                                  .findFirst()
                                  .ifPresent(
                                      uri ->
                                          group.fault(
                                              "login",
                                              "names a route that uses "
                                                  + uri.scheme()
                                                  + ":. Nothing of a login is stored, so it may use only destination: and read:")),
                          () ->
                              group.fault(
                                  "login", "names " + route + ", but no route starts from that")));
    }
  }

  /** Has each destination sign in anew. */
  public void forgetSessions() {
    destinations.values().stream()
        .map(Destination::login)
        .filter(Objects::nonNull)
        .forEach(Login::forget);
  }

  /** Notes a fault if the destination has no credentials of any kind. */
  public void requireCredentials(String name) {
    if (destination(name).credentials().isNone() && destination(name).login() == null) {
      settings.group(name).required("username");
      settings.group(name).required("password");
    }
  }

  /**
   * The URL in that setting of the destination, if it is set. A second URL gets the same
   * credentials, so it must be on the same origin.
   */
  private Optional<URI> url(String name, String urlSetting) {
    Destination destination = destination(name);
    return settings
        .group(name)
        .parsed(
            urlSetting,
            "a full URL on the host of waybill." + name + ".url",
            text ->
                urlSetting.equals("url")
                    ? destination.url()
                    : Settings.check(
                        destination.owns(AddressParser.web(text)), AddressParser.web(text)));
  }

  /** Whether the destination's settings say how its service recognises a repeat. */
  public boolean declaresKey(String name) {
    return destination(name).dialect().declaresKey();
  }

  /** The longest that a call to any destination may take. */
  public Duration longestCall() {
    return destinations.values().stream()
        .map(each -> each.timeouts().longestCall())
        .max(Duration::compareTo)
        .orElse(Duration.ZERO);
  }

  /** One probe for each destination that a route calls. */
  public synchronized List<ConnectionProbe> probes() {
    return clients.entrySet().stream()
        .map(
            client -> {
              String name = client.getKey();
              return new ConnectionProbe(
                  "destination " + name,
                  "waybill." + name + ".*",
                  () ->
                      client.getValue().probe(destination(name), calledWithoutPath.contains(name)));
            })
        .toList();
  }

  /** The URL of a destination that a route calls, without a slash at its end. */
  public Optional<String> baseOf(String name) {
    return Optional.ofNullable(destinations.get(name))
        .map(destination -> destination.url().toString().replaceFirst("/+$", ""));
  }

  private Destination destination(String name) {
    return destinations.computeIfAbsent(
        name,
        n ->
            Destination.from(
                n,
                settings.group(n),
                outbound.secrets(),
                route -> new Login(n, route, getCamelContext(), outbound)));
  }

  @Override
  protected DeclaredEndpoint newEndpoint() {
    return new DestinationEndpoint(this);
  }

  synchronized Processor call(String name, String urlSetting, CallOptions call) throws Exception {
    Destination destination = destination(name);
    settings.requireValid();
    ServiceClient client = clients.get(name);
    if (client == null) {
      client =
          outbound.client(
              getCamelContext(),
              name,
              baseOf(name).orElseThrow(),
              destination.limits(),
              destination.timeouts());
      clients.put(name, client);
    }

    if (urlSetting.equals("url") && call.url().path().isEmpty() && call.url().follow().isEmpty()) {
      calledWithoutPath.add(name);
    }
    Optional<URI> url = url(name, urlSetting);
    if (url.isEmpty() && !urlSetting.equals("url")) {
      return exchange -> {
        throw new Hold("waybill." + name + "." + urlSetting + " is not set");
      };
    }
    return new DestinationCall(
        destination, url.orElse(destination.url()), call, client, outbound.clock());
  }
}
