package waybill.operate.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.quarkus.vertx.http.runtime.security.ChallengeData;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import waybill.durable.queue.Store;

/**
 * Reads a request's credentials: HTTP Basic, an API key as a bearer token or in X-API-Key, or the
 * console's cookie. The cookie does not open the API, whose requests carry no CSRF token.
 */
@Singleton
public final class SignIn implements HttpAuthenticationMechanism {
  public static final String COOKIE = "waybill_session";

  private static final Pattern PAGE = Pattern.compile("/(console(/.*)?)?");
  private static final Pattern SPACES = Pattern.compile(" +");

  private final Provider<AccessRules> access;
  private final Provider<Store> logins;

  /** Takes providers, because Quarkus creates this bean before Waybill has started. */
  SignIn(Provider<AccessRules> access, Provider<Store> logins) {
    this.access = access;
    this.logins = logins;
  }

  @Override
  public Uni<SecurityIdentity> authenticate(
      RoutingContext context, IdentityProviderManager unused) {
    var cookie = isPage(context) ? context.request().getCookie(COOKIE) : null;
    if (cookie != null) {
      return Uni.createFrom()
          .optional(() -> session(cookie.getValue()))
          .runSubscriptionOn(Infrastructure.getDefaultWorkerPool());
    }
    return Uni.createFrom().optional(() -> identify(context.request()));
  }

  private static boolean isPage(RoutingContext context) {
    return PAGE.matcher(context.normalizedPath()).matches();
  }

  private Optional<SecurityIdentity> session(String token) {
    Store store = logins.get();
    return store
        .db()
        .read(sql -> BrowserLogin.find(sql, access.get().sessionDigest(token), store.now()))
        .map(login -> identity(login.name(), login.role()));
  }

  private Optional<SecurityIdentity> identify(HttpServerRequest request) {
    String[] header =
        SPACES.split(requireNonNullElse(request.getHeader("Authorization"), "").strip(), 2);
    if (header.length < 2) {
      return Optional.ofNullable(request.getHeader("X-API-Key")).flatMap(this::byKey);
    }
    if (!header[0].equalsIgnoreCase("Basic")) {
      return header[0].equalsIgnoreCase("Bearer") ? byKey(header[1]) : Optional.empty();
    }
    String[] pair = decode(header[1]).split(":", 2);
    // A browser adds remembered Basic credentials to any site's form post.
    if (pair.length < 2
        || !access.get().isOwnSite(request.getHeader("Origin"), request.getHeader("Host"))) {
      return Optional.empty();
    }
    if (!pair[0].equals(AccessRules.ADMIN)) {
      return byKey(pair[1]);
    }
    return access.get().isAdmin(pair[1], request.remoteAddress().hostAddress())
        ? Optional.of(identity(AccessRules.ADMIN, AccessRules.OPERATOR))
        : Optional.empty();
  }

  private Optional<SecurityIdentity> byKey(String secret) {
    return access.get().isScraper(secret)
        ? Optional.of(identity("metrics", AccessRules.SCRAPER))
        : access.get().byKey(secret).map(name -> identity(name, AccessRules.CALLER));
  }

  private static String decode(String base64) {
    try {
      return new String(Base64.getDecoder().decode(base64), UTF_8);
    } catch (IllegalArgumentException e) {
      return "";
    }
  }

  private static SecurityIdentity identity(String name, String role) {
    return QuarkusSecurityIdentity.builder()
        .setPrincipal(new QuarkusPrincipal(name))
        .addRoles(
            role.equals(AccessRules.OPERATOR) ? Set.of(role, AccessRules.VIEWER) : Set.of(role))
        .build();
  }

  @Override
  public Uni<ChallengeData> getChallenge(RoutingContext context) {
    HttpServerRequest request = context.request();
    // A form's URL cannot be opened, so after signing in the person returns to the form's page.
    String page =
        request.method().name().equals("GET")
            ? request.uri()
            : requireNonNullElse(request.getHeader("Referer"), "/console")
                .replaceFirst("^https?://[^/]*", "");
    return Uni.createFrom()
        .item(
            isPage(context)
                ? new ChallengeData(
                    303, "Location", "/login?next=" + URLEncoder.encode(page, UTF_8))
                : new ChallengeData(
                    401, "WWW-Authenticate", "Basic realm=\"Waybill\", charset=\"UTF-8\""));
  }

  /** Ranks this mechanism ahead of Quarkus OIDC, which only the single sign-on path uses. */
  @Override
  public int getPriority() {
    return 5000;
  }
}
