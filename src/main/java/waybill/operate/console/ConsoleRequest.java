package waybill.operate.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.quarkus.arc.All;
import jakarta.enterprise.context.RequestScoped;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.SecurityContext;
import jakarta.ws.rs.core.UriInfo;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.durable.history.History;
import waybill.operate.api.ListQuery;
import waybill.operate.auth.AccessRules;
import waybill.operate.web.ForgedForms;
import waybill.operate.web.PageViewer;

/** One console request of a signed-in person. It adds to each view what all console pages show. */
@RequestScoped
public class ConsoleRequest {

  private final PageViewer viewer;
  private final SecurityContext user;
  private final HttpHeaders headers;
  private final List<ConsoleExtension> extensions;

  ConsoleRequest(
      PageViewer viewer,
      SecurityContext user,
      HttpHeaders headers,
      @All List<ConsoleExtension> extensions) {
    this.extensions = extensions;

    this.viewer = viewer;
    this.user = user;
    this.headers = headers;
  }

  public String actor() {
    return user.getUserPrincipal().getName();
  }

  public Response page(String name, String section, ObjectNode view) {
    return page(200, name, section, view);
  }

  private Response page(int status, String name, String section, ObjectNode view) {
    view.put("section", section)
        .put("user", actor())
        .put("operator", user.isUserInRole(AccessRules.OPERATOR))
        .put("csrf", ForgedForms.token(headers));
    view.putObject("slots");
    extensions.forEach(extension -> extension.addTo(name, view));
    return viewer.page(status, name, view).build();
  }

  /**
   * Shows a refused form again, with the reason and with what was typed. The browser's URL becomes
   * {@code address}, so that a reload does not post the form again.
   */
  public Response refused(
      HttpProblem problem, String address, String name, String section, ObjectNode view) {
    return page(
        problem.status(),
        name,
        section,
        view.put("notice", problem.getMessage()).put("address", address));
  }

  /** The steps that the features need in a test case of that run. */
  List<ObjectNode> setUpCase(History.Run run) {
    return extensions.stream().flatMap(extension -> extension.setUpCase(run).stream()).toList();
  }

  public Response refused(String page, String notice) {
    return viewer.refused(page, notice).build();
  }

  public Response done(String page, String notice) {
    return viewer.done(page, notice).build();
  }

  public String time(@Nullable Instant time) {
    return viewer.time(time);
  }

  public ListQuery query(UriInfo uri) {
    return new ListQuery(uri.getQueryParameters(), viewer.zone());
  }

  /** Copies the named parameters into the view, and returns them as a query string. */
  public static String filter(ListQuery query, List<String> names, ObjectNode view) {
    names.forEach(name -> view.put(name, query.text(name).orElse("")));
    return names.stream()
        .flatMap(
            name ->
                query
                    .text(name)
                    .map(value -> name + "=" + URLEncoder.encode(value, UTF_8))
                    .stream())
        .collect(joining("&"));
  }

  /** The time that has passed, in one unit, such as "5 min". It is empty for a null time. */
  public static String age(@Nullable Instant since, Instant now) {
    if (since == null) {
      return "";
    }
    long seconds = Math.max(0, Duration.between(since, now).toSeconds());
    if (seconds < 7200) {
      return seconds < 120 ? seconds + " s" : seconds / 60 + " min";
    }
    return seconds < 172_800 ? seconds / 3600 + " h" : seconds / 86_400 + " days";
  }
}
