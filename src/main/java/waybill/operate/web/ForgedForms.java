package waybill.operate.web;

import static java.util.Objects.requireNonNullElse;

import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Provider;
import jakarta.ws.rs.core.Cookie;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.UriInfo;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.base.RandomTokens;
import waybill.operate.api.ApiServices;
import waybill.operate.auth.SignIn;

/**
 * Refuses a form that another site has posted. It covers every request outside the API that may
 * change something, so a new page needs no check of its own.
 */
public final class ForgedForms {
  /** The field in a plain form, or in one with a file. Admission has read the whole body by now. */
  private static final Pattern TOKEN =
      Pattern.compile("(?:^csrf=|&csrf=|name=\"csrf\"\r\n\r\n)([\\w-]+)");

  private final Provider<ApiServices> api;

  ForgedForms(Provider<ApiServices> api) {
    this.api = api;
  }

  /**
   * What a form must send in its field {@code csrf}. It comes from the session's cookie, which
   * another site cannot read.
   */
  public static String token(HttpHeaders headers) {
    Cookie session = headers.getCookies().get(SignIn.COOKIE);
    return session == null ? RandomTokens.next() : Digest.of("csrf", session.getValue());
  }

  @ServerRequestFilter
  void check(UriInfo uri, HttpHeaders headers, RoutingContext http) {
    String path = uri.getPath();
    if (RequestAdmission.isForPrograms(path)
        || http.request().method().name().matches("GET|HEAD")) {
      return;
    }
    if (!api.get()
        .access()
        .isOwnSite(headers.getHeaderString("Origin"), headers.getHeaderString("Host"))) {
      throw new HttpProblem(403, "This form came from another site.");
    }
    // These two come before any session. Each has a secret of its own: the password, or the link.
    if (!path.matches("/login|/approve/[^/]+")) {
      Matcher sent = TOKEN.matcher(requireNonNullElse(http.body().asString("ISO-8859-1"), ""));
      if (!sent.find() || !RandomTokens.same(token(headers), sent.group(1))) {
        throw new HttpProblem(
            403, "This form is out of date. Nothing was changed. Go back, and send it again.");
      }
    }
  }
}
