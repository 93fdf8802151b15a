package waybill.connect.destination;

import java.net.URI;
import java.time.Duration;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;
import waybill.connect.account.AddressParser;
import waybill.durable.pacing.Gate;

/**
 * An HTTP service, as one group of settings describes it.
 *
 * @param login its session, if a route signs in to it
 * @param pollOrigins other origins that a 202's Location may point to
 * @param jobDeadline how long the job behind a 202 is polled before its step is held
 */
record Destination(
    String name,
    URI url,
    Credentials credentials,
    @Nullable Login login,
    ServiceConventions dialect,
    HttpTransport.Timeouts timeouts,
    Gate.Limits limits,
    Set<String> pollOrigins,
    Duration jobDeadline) {

  static Destination from(
      String name, Settings group, Secrets secrets, Function<String, Login> logins) {
    Login login =
        group
            .parsed(
                "login",
                "a route, written as direct:NAME",
                route -> Settings.check(route.matches("direct:[\\w.-]+"), route))
            .map(logins)
            .orElse(null);
    HttpTransport.Timeouts timeouts = HttpTransport.Timeouts.from(group);
    URI url =
        AddressParser.url(group, "url", text -> text.replace("{key-suffix}", keySuffix(group)));
    Credentials credentials = Credentials.from(group, secrets);
    if (credentials.isNone() && login == null && url.getRawPath().length() > 1) {
      secrets.add(url.toString()); // as with a chat webhook, knowing the URL is the credential
    }
    return new Destination(
        name,
        url,
        credentials,
        login,
        ServiceConventions.from(group),
        timeouts,
        Gate.Limits.from(group, 16, timeouts.longestCall()),
        AddressParser.origins(group, "poll-origins"),
        group.duration("job-deadline", Duration.ofDays(1)));
  }

  private static String keySuffix(Settings group) {
    String key = group.optional("api-key").orElse("-unset");
    if (!key.matches(".*-\\w+") && group.optional("url").orElse("").contains("{key-suffix}")) {
      group.fault("api-key", "must end in its data centre, such as -us6");
    }
    return key.matches(".*-\\w+") ? key.substring(key.lastIndexOf('-') + 1) : "unset";
  }

  /** Whether the URL is on this destination's origin, and so may be sent its credentials. */
  boolean owns(URI other) {
    return AddressParser.origin(url).equals(AddressParser.origin(other));
  }
}
