package waybill.operate.web;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quarkus.qute.Engine;
import jakarta.inject.Singleton;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;

/** Renders Qute templates, which escape every value, under a strict content security policy. */
@Singleton
public final class PageRenderer {
  private static final String POLICY =
      "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; img-src 'self';"
          + " form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

  private final Engine engine;

  PageRenderer(Engine engine) {
    this.engine = engine;
  }

  /** The view's fields are the template's data. */
  public Response.ResponseBuilder render(int status, String template, ObjectNode view) {
    String html = engine.getTemplate(template + ".html").data(Json.plain(view)).render();
    return Response.status(status)
        .type("text/html; charset=utf-8")
        .header("Content-Security-Policy", POLICY)
        .header("Referrer-Policy", "same-origin")
        .entity(html);
  }

  public static Response.ResponseBuilder seeOther(String path) {
    return Response.status(Response.Status.SEE_OTHER).header("Location", path);
  }

  /**
   * Returns the path if it is a console or approval page, and otherwise "/console", so that a
   * crafted link cannot send a person to another site.
   */
  public static String local(@Nullable String page) {
    return page != null && page.matches("/(console|approve)([/?][\\w/?&=%.+~*:@,-]*)?")
        ? page
        : "/console";
  }

  /** The Waybill page that a Referer header names, or else "/console". */
  public static String cameFrom(@Nullable String referer) {
    return local(referer == null ? null : referer.replaceFirst("^https?://[^/]*", ""));
  }
}
