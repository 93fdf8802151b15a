package waybill.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.quarkus.vertx.http.runtime.security.ChallengeData;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.smallrye.mutiny.Uni;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.Base64;
import java.util.Optional;
import java.util.Set;

/** Reads a request's credentials: HTTP Basic, or an API key as a bearer token or in X-API-Key. */
@Singleton
final class SignIn implements HttpAuthenticationMechanism {
  private final Provider<Api> api;

  SignIn(Provider<Api> api) {
    this.api = api;
  }

  @Override
  public Uni<SecurityIdentity> authenticate(
      RoutingContext context, IdentityProviderManager unused) {
    return Uni.createFrom().optional(() -> identify(context.request()));
  }

  private Optional<SecurityIdentity> identify(HttpServerRequest request) {
    String[] header =
        requireNonNullElse(request.getHeader("Authorization"), "").strip().split(" +", 2);
    if (header.length < 2) {
      return Optional.ofNullable(request.getHeader("X-API-Key")).flatMap(this::caller);
    }
    if (!header[0].equalsIgnoreCase("Basic")) {
      return header[0].equalsIgnoreCase("Bearer") ? caller(header[1]) : Optional.empty();
    }
    String[] pair = decode(header[1]).split(":", 2);
    // A browser adds remembered Basic credentials to any site's form post.
    if (pair.length < 2 || isFromAnotherSite(request)) {
      return Optional.empty();
    }
    if (!pair[0].equals(Access.ADMIN)) {
      return caller(pair[1]);
    }
    return api.get().access().isAdmin(pair[1], request.remoteAddress().hostAddress())
        ? Optional.of(identity(Access.ADMIN, Access.OPERATOR, Access.VIEWER))
        : Optional.empty();
  }

  private static boolean isFromAnotherSite(HttpServerRequest request) {
    String origin = request.getHeader("Origin");
    return origin != null
        && !origin.replaceFirst("^https?://", "").equals(request.getHeader("Host"));
  }

  private Optional<SecurityIdentity> caller(String secret) {
    return api.get().access().byKey(secret).map(name -> identity(name, Access.CALLER));
  }

  private static String decode(String base64) {
    try {
      return new String(Base64.getDecoder().decode(base64), UTF_8);
    } catch (IllegalArgumentException e) {
      return "";
    }
  }

  private static SecurityIdentity identity(String name, String... roles) {
    return QuarkusSecurityIdentity.builder()
        .setPrincipal(new QuarkusPrincipal(name))
        .addRoles(Set.of(roles))
        .build();
  }

  @Override
  public Uni<ChallengeData> getChallenge(RoutingContext context) {
    return Uni.createFrom()
        .item(
            new ChallengeData(
                401, "WWW-Authenticate", "Basic realm=\"Waybill\", charset=\"UTF-8\""));
  }
}
