package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.quarkus.oidc.AuthorizationCodeFlow;
import io.quarkus.oidc.OidcSession;
import io.quarkus.security.Authenticated;
import jakarta.annotation.security.PermitAll;
import jakarta.inject.Provider;
import jakarta.ws.rs.CookieParam;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Response;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.queue.Store;
import waybill.operate.api.Api;
import waybill.operate.approval.Asks;
import waybill.operate.auth.Access;
import waybill.operate.auth.Login;
import waybill.operate.auth.Sso;
import waybill.operate.web.Browsers;
import waybill.operate.web.Pages;

/** Turns a sign-in at the OpenID Connect provider into Waybill's own cookies. */
@Path(SsoResource.PATH)
public final class SsoResource {
  static final String PATH = "/sso";

  private static final String NEXT = "waybill_next";

  private final Api api;
  private final Browsers browsers;
  private final Provider<OidcSession> session;

  SsoResource(Api api, Browsers browsers, Provider<OidcSession> session) {
    this.api = api;
    this.browsers = browsers;
    this.session = session;
  }

  /**
   * Begins the sign-in. The page to return to is kept in a cookie and not in the URL, so that the
   * provider never sees an approval's link.
   */
  @GET
  @Path("start")
  @PermitAll
  public Response start(@QueryParam("next") @Nullable String next) {
    if (api.sso().isEmpty()) {
      throw new HttpProblem(404, "Single sign-on is not set up.");
    }
    String page = URLEncoder.encode(Pages.local(next), UTF_8);
    return Pages.seeOther(PATH).cookie(browsers.cookie(NEXT, page, Duration.ofMinutes(15))).build();
  }

  @GET
  @Authenticated
  @AuthorizationCodeFlow
  public Response signedIn(@CookieParam(NEXT) @DefaultValue("") String page) {
    Sso sso = api.sso().orElseThrow();
    JsonWebToken token = session.get().getIdToken();
    JsonNode claims =
        Json.parse(
            new String(
                Base64.getUrlDecoder().decode(token.getRawToken().split("\\.", -1)[1]), UTF_8));
    session.get().logout().await().indefinitely();
    // Microsoft Entra ID has no email_verified, and names a user's address in preferred_username.
    String address =
        claims.path("email_verified").asBoolean(true)
            ? claims.path("email").asText(claims.path("preferred_username").asText())
            : "";
    String proof = "OIDC sign-in at " + token.getIssuer() + " as subject " + token.getSubject();
    String next = Pages.local(URLDecoder.decode(page, UTF_8));
    Login login;
    if (next.startsWith("/approve/")) {
      requireApprover(next, address);
      login = new Login(address, Browsers.APPROVER, proof);
    } else {
      login = new Login(address.isEmpty() ? token.getSubject() : address, role(sso, claims), proof);
    }
    return Pages.seeOther(next)
        .cookie(
            browsers.remember(login, Browsers.SESSION), browsers.cookie(NEXT, "", Duration.ZERO))
        .build();
  }

  private void requireApprover(String page, String address) {
    Store store = api.store();
    if (store
        .db()
        .read(sql -> new Asks(store).byToken(sql, page.substring("/approve/".length())))
        .filter(ask -> ask.approver().equalsIgnoreCase(address))
        .isEmpty()) {
      throw new HttpProblem(
          403,
          "This request is not for "
              + (address.isEmpty() ? "an account without a verified address" : address)
              + ".");
    }
  }

  private static String role(Sso sso, JsonNode claims) {
    JsonNode claim =
        claims.has(sso.rolesClaim())
            ? claims.path(sso.rolesClaim())
            : claims.at("/" + sso.rolesClaim());
    List<String> roles =
        claim.isArray()
            ? claim.valueStream().map(JsonNode::asText).toList()
            : List.of(claim.asText());
    if (roles.contains(sso.operatorRole())) {
      return Access.OPERATOR;
    }
    if (roles.contains(sso.viewerRole())) {
      return Access.VIEWER;
    }
    throw new HttpProblem(
        403,
        "Your account has neither the role "
            + sso.viewerRole()
            + " nor "
            + sso.operatorRole()
            + ".");
  }
}
