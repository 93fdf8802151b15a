package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.http.HttpServerRequest;
import jakarta.annotation.security.PermitAll;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.operate.api.ApiServices;
import waybill.operate.auth.AccessRules;
import waybill.operate.auth.BrowserLogin;
import waybill.operate.web.BrowserSessions;
import waybill.operate.web.PageRenderer;
import waybill.operate.web.PageViewer;

/** Signing in to the console, and out. */
@Path("/")
public final class LoginPage {
  private final ApiServices api;
  private final PageViewer viewer;
  private final BrowserSessions browsers;

  LoginPage(ApiServices api, PageViewer viewer, BrowserSessions browsers) {
    this.api = api;
    this.viewer = viewer;
    this.browsers = browsers;
  }

  @GET
  @Path("login")
  @PermitAll
  public Response form(@QueryParam("next") @Nullable String next) {
    return form(200, next, "");
  }

  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  @Path("login")
  @PermitAll
  public Response signIn(
      @FormParam("username") @DefaultValue("") String user,
      @FormParam("password") @DefaultValue("") String password,
      @FormParam("next") @Nullable String next,
      @Context HttpServerRequest request) {
    if (!api.access()
        .isAdmin(
            user.strip().equalsIgnoreCase(AccessRules.ADMIN) ? password : "",
            request.remoteAddress().hostAddress())) {
      return form(403, next, "That user name or password is wrong.");
    }
    BrowserLogin login = new BrowserLogin(AccessRules.ADMIN, AccessRules.OPERATOR, "password");
    return PageRenderer.seeOther(PageRenderer.local(next))
        .cookie(browsers.remember(login, BrowserSessions.SESSION))
        .build();
  }

  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  @Path("console/logout")
  @RolesAllowed(AccessRules.VIEWER)
  public Response signOut(@Context HttpHeaders headers) {
    return PageRenderer.seeOther("/login").cookie(browsers.forget(headers)).build();
  }

  private Response form(int status, @Nullable String next, String notice) {
    String page = PageRenderer.local(next);
    ObjectNode view =
        Json.object()
            .put("next", page)
            .put("notice", notice)
            .put("address", "/login?next=" + URLEncoder.encode(page, UTF_8))
            .put("password", api.access().hasAdmin())
            .put(
                "sso",
                api.sso()
                    .map(any -> "/sso/start?next=" + URLEncoder.encode(page, UTF_8))
                    .orElse(""));
    return viewer.page(status, "login", view).build();
  }
}
