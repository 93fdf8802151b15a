package waybill.operate.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.enterprise.context.RequestScoped;
import jakarta.ws.rs.core.Cookie;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The browser that a page is made for. It has a time zone, and may have a notice from the form that
 * it last sent.
 */
@RequestScoped
public class PageViewer {
  /** waybill.js sets this cookie. */
  private static final String ZONE = "waybill_zone";

  private static final String NOTICE = "waybill_notice";
  private static final int LONGEST_NOTICE = 700;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

  private final PageRenderer pages;
  private final BrowserSessions browsers;
  private final HttpHeaders headers;

  PageViewer(PageRenderer pages, BrowserSessions browsers, HttpHeaders headers) {
    this.pages = pages;
    this.browsers = browsers;
    this.headers = headers;
  }

  /** The browser's time zone, or UTC if the browser has named no valid one. */
  public ZoneId zone() {
    try {
      return ZoneId.of(cookie(ZONE).orElse("UTC"));
    } catch (DateTimeException unknown) {
      return ZoneId.of("UTC");
    }
  }

  /** Formats a time in the browser's zone. Null becomes an empty text. */
  public String time(@Nullable Instant time) {
    return time == null ? "" : TIME.format(time.atZone(zone()));
  }

  /**
   * Answers a successful form by redirecting to the page, which then shows the notice. A reload
   * therefore does not post the form again.
   */
  public Response.ResponseBuilder done(String page, String notice) {
    return redirect(page, "+" + notice);
  }

  /** Like {@link #done}, but for a form that changed nothing and has no typed text to keep. */
  public Response.ResponseBuilder refused(String page, String notice) {
    return redirect(page, "-" + notice);
  }

  private Response.ResponseBuilder redirect(String page, String notice) {
    byte[] text = notice.substring(0, Math.min(LONGEST_NOTICE, notice.length())).getBytes(UTF_8);
    return PageRenderer.seeOther(page)
        .cookie(
            browsers.cookie(
                NOTICE,
                Base64.getUrlEncoder().withoutPadding().encodeToString(text),
                Duration.ofMinutes(1)));
  }

  /**
   * Renders a page with the view's {@code notice}, or else with the notice that the last form left
   * in a cookie. A page that answers a form gives in {@code address} the URL that a reload gets.
   */
  public Response.ResponseBuilder page(int status, String template, ObjectNode view) {
    Optional<String> left =
        view.has("notice") || headers.getHeaderString("Waybill-Live") != null
            ? Optional.empty()
            : cookie(NOTICE).flatMap(PageViewer::decoded);
    view.put("zone", zone().getId())
        .put("address", view.path("address").asText(""))
        .put("notice", left.map(text -> text.substring(1)).orElse(view.path("notice").asText("")))
        .put("bad", left.map(text -> text.startsWith("-")).orElse(status != 200));
    Response.ResponseBuilder page = pages.render(status, template, view);
    return left.isEmpty() ? page : page.cookie(browsers.cookie(NOTICE, "", Duration.ZERO));
  }

  private static Optional<String> decoded(String value) {
    try {
      return Optional.of(new String(Base64.getUrlDecoder().decode(value), UTF_8))
          .filter(text -> !text.isEmpty());
    } catch (IllegalArgumentException notOurs) {
      return Optional.empty();
    }
  }

  private Optional<String> cookie(String name) {
    return Optional.ofNullable(headers.getCookies().get(name)).map(Cookie::getValue);
  }
}
