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
import waybill.operate.api.ApiServices;
import waybill.operate.approval.ApprovalRequests;
import waybill.operate.auth.AccessRules;
import waybill.operate.auth.BrowserLogin;
import waybill.operate.auth.SsoProvider;
import waybill.operate.web.BrowserSessions;
import waybill.operate.web.PageRenderer;

/** Turns a sign-in at the OpenID Connect provider into Waybill's own cookies. */
@Path(SsoResource.PATH)
public final class SsoResource {
  static final String PATH = "/sso";

  private final ApiServices api;
  private final BrowserSessions browsers;
  private final Provider<OidcSession> session;

  SsoResource(ApiServices api, BrowserSessions browsers, Provider<OidcSession> session) {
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
    String page = URLEncoder.encode(PageRenderer.local(next), UTF_8);
    return PageRenderer.seeOther(PATH)
        .cookie(browsers.cookie(BrowserSessions.NEXT, page, Duration.ofMinutes(15)))
        .build();
  }

  @GET
  @Authenticated
  @AuthorizationCodeFlow
  public Response signedIn(@CookieParam(BrowserSessions.NEXT) @DefaultValue("") String page) {
    SsoProvider sso = api.sso().orElseThrow();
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
    String next = PageRenderer.local(URLDecoder.decode(page, UTF_8));
    BrowserLogin login;
    if (next.startsWith("/approve/")) {
      requireApprover(next, address);
      login = new BrowserLogin(address, BrowserSessions.APPROVER, proof);
    } else {
      login =
          new BrowserLogin(
              address.isEmpty() ? token.getSubject() : address, role(sso, claims), proof);
    }
    return PageRenderer.seeOther(next)
        .cookie(
            browsers.remember(login, BrowserSessions.SESSION),
            browsers.cookie(BrowserSessions.NEXT, "", Duration.ZERO))
        .build();
  }

  private void requireApprover(String page, String address) {
    Store store = api.store();
    if (store
        .db()
        .read(sql -> new ApprovalRequests(store).byToken(sql, page.substring("/approve/".length())))
        .filter(ask -> ask.approver().equalsIgnoreCase(address))
        .isEmpty()) {
      throw new HttpProblem(
          403,
          "This request is not for "
              + (address.isEmpty() ? "an account without a verified address" : address)
              + ".");
    }
  }

  private static String role(SsoProvider sso, JsonNode claims) {
    JsonNode claim =
        claims.has(sso.rolesClaim())
            ? claims.path(sso.rolesClaim())
            : claims.at("/" + sso.rolesClaim());
    List<String> roles =
        claim.isArray()
            ? claim.valueStream().map(JsonNode::asText).toList()
            : List.of(claim.asText());
    if (roles.contains(sso.operatorRole())) {
      return AccessRules.OPERATOR;
    }
    if (roles.contains(sso.viewerRole())) {
      return AccessRules.VIEWER;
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
