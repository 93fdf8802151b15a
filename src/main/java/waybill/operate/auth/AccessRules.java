package waybill.operate.auth;

import java.net.URI;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.base.RandomTokens;
import waybill.base.settings.Settings;
import waybill.connect.account.AddressParser;

/**
 * Who may use the API: {@code admin}, and API keys that may start named flows. There is no default
 * password or key.
 */
public final class AccessRules {
  public static final String ADMIN = "admin";

  public static final String OPERATOR = "operator";
  public static final String VIEWER = "viewer";
  public static final String SCRAPER = "scraper";
  public static final String CALLER = "caller";

  private static final int SHORTEST_KEY = 16;

  private record Key(String digest, Set<String> flows) {}

  private final @Nullable String adminDigest;
  private final @Nullable String metricsDigest;
  private final Map<String, Key> keys = new TreeMap<>();
  private final FailedLogins failures;

  private final @Nullable URI publicUrl;

  public AccessRules(Settings settings, Clock clock, @Nullable URI publicUrl) {
    this.publicUrl = publicUrl;
    failures = new FailedLogins(clock);
    adminDigest = settings.optional("admin.password").map(Digest::of).orElse(null);
    metricsDigest =
        settings
            .parsed("metrics.token", SHORTEST_KEY + " characters or more", AccessRules::key)
            .map(Digest::of)
            .orElse(null);
    for (String name : settings.group("api-keys").members("secret", "flows")) {
      Settings key = settings.group("api-keys").group(name);
      String secret =
          key.required("secret", SHORTEST_KEY + " characters or more", AccessRules::key, name);
      if (name.equals(ADMIN) || byKey(secret).isPresent()) {
        key.fault("secret", "must have a name and a value of its own");
      }
      keys.put(
          name, new Key(Digest.of(secret), Set.copyOf(Settings.listOf(key.required("flows")))));
    }
  }

  private static String key(String secret) {
    return Settings.check(secret.length() >= SHORTEST_KEY, secret);
  }

  boolean isScraper(String secret) {
    return metricsDigest != null && same(metricsDigest, secret);
  }

  /**
   * What a console session is stored under. It changes with the admin's password, which so ends all
   * sessions.
   */
  public String sessionDigest(String token) {
    return Digest.of(token, String.valueOf(adminDigest));
  }

  public boolean hasAdmin() {
    return adminDigest != null;
  }

  public boolean admitsAnyone() {
    return adminDigest != null || !keys.isEmpty();
  }

  /**
   * Checks the admin's password. Throws {@link HttpProblem} after too many failures from that
   * address.
   */
  public boolean isAdmin(String password, String address) {
    return failures.attempt(address, () -> adminDigest != null && same(adminDigest, password));
  }

  /** The name of the API key with that secret. */
  Optional<String> byKey(String secret) {
    String digest = Digest.of(secret);
    for (Map.Entry<String, Key> key : keys.entrySet()) {
      if (RandomTokens.same(key.getValue().digest(), digest)) {
        return Optional.of(key.getKey());
      }
    }
    return Optional.empty();
  }

  /** The flows whose runs that API key may start and signal. */
  public Set<String> flowsOf(String caller) {
    Key key = keys.get(caller);
    return key == null ? Set.of() : key.flows();
  }

  /** Whether the Origin header is absent or names Waybill itself, and not another site. */
  public boolean isOwnSite(@Nullable String origin, @Nullable String host) {
    return origin == null
        || origin.replaceFirst("^https?://", "").equals(host)
        || (publicUrl != null && origin.equals(AddressParser.origin(publicUrl)));
  }

  private static boolean same(String digest, String given) {
    return RandomTokens.same(digest, Digest.of(given));
  }
}
