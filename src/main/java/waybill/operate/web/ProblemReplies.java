package waybill.operate.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.quarkus.security.AuthenticationCompletionException;
import io.quarkus.security.ForbiddenException;
import jakarta.inject.Provider;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.net.URLDecoder;
import java.util.Optional;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import waybill.base.Causes;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.db.DatabaseException;
import waybill.operate.api.ApiServices;

/**
 * Answers refusals and failures: as problem+json in the API, and elsewhere as a page with a way
 * back.
 */
final class ProblemReplies {
  private static final Logger LOG = Logger.getLogger(ProblemReplies.class);
  private static final String HOOKS = "/hooks/";

  private final PageRenderer pages;
  private final Provider<ApiServices> api;

  ProblemReplies(PageRenderer pages, Provider<ApiServices> api) {
    this.api = api;
    this.pages = pages;
  }

  @ServerExceptionMapper
  Response refusal(HttpProblem problem, UriInfo uri, HttpHeaders headers) {
    String path = uri.getPath();
    if (path.startsWith(HOOKS)) {
      api.get()
          .hooks()
          .refused(path.substring(HOOKS.length()).replaceFirst("(?s)/.*", ""), problem);
    }
    String back = PageRenderer.cameFrom(headers.getHeaderString("Referer"));
    boolean ofApprover = path.startsWith("/approve/") || back.startsWith("/approve/");
    Response.ResponseBuilder reply =
        path.matches("/(api|hooks|q)/.*")
            ? Response.status(problem.status()).type(HttpProblem.TYPE).entity(problem.json())
            : page(problem, back.equals("/console") ? "" : back, !ofApprover);
    return (problem.status() == 429 || problem.status() == 503
            ? reply.header("Retry-After", 60)
            : reply)
        .build();
  }

  @ServerExceptionMapper
  Response database(DatabaseException failure, UriInfo uri, HttpHeaders headers) {
    LOG.error(failure.getMessage());
    return refusal(
        new HttpProblem(503, "The database is not available. Send the same request again later."),
        uri,
        headers);
  }

  /** Answers the requests that the framework refuses before they reach a resource. */
  @ServerExceptionMapper({WebApplicationException.class, NotFoundException.class})
  Response misdirected(WebApplicationException refusal, UriInfo uri, HttpHeaders headers) {
    int status = refusal.getResponse().getStatus();
    String detail =
        switch (status) {
          case 404 -> "There is nothing at this address.";
          case 405 ->
              "This address does not take that kind of request. It may belong to a button on another page.";
          case 413 -> "The form is too large.";
          default -> "The request is not of the kind that this address takes.";
        };
    return refusal(new HttpProblem(status, detail), uri, headers);
  }

  @ServerExceptionMapper
  Response forbidden(ForbiddenException refusal, UriInfo uri, HttpHeaders headers) {
    return refusal(
        new HttpProblem(403, "Your role does not allow this. Nothing was changed."), uri, headers);
  }

  /** The provider has denied a single sign-on, or its answer could not be verified. */
  @ServerExceptionMapper
  Response signOnFailed(AuthenticationCompletionException failure, HttpHeaders headers) {
    String next =
        PageRenderer.local(
            Optional.ofNullable(headers.getCookies().get(BrowserSessions.NEXT))
                .map(cookie -> URLDecoder.decode(cookie.getValue(), UTF_8))
                .orElse(null));
    return page(
            new HttpProblem(
                401,
                "The single sign-on was denied or has failed, so you are not signed in. Go back and try again."),
            next,
            false)
        .build();
  }

  private Response.ResponseBuilder page(HttpProblem problem, String back, boolean console) {
    return pages.render(
        problem.status(),
        "problem",
        Json.object()
            .put("detail", problem.getMessage())
            .put("back", back)
            .put("console", console)
            .put("zone", "")
            .put("address", ""));
  }

  /**
   * Answers any other failure with a 500. The failure's text goes only to the log, because it may
   * hold a secret or a person's data.
   */
  @ServerExceptionMapper
  Response failure(RuntimeException failure, UriInfo uri, HttpHeaders headers) {
    LOG.errorf(
        "A request failed: %s, at %s",
        Causes.line(Causes.describe(failure), api.get().secrets()),
        Stream.of(failure.getStackTrace()).limit(3).toList());
    return refusal(
        new HttpProblem(500, "Waybill has failed at this request. Its log has the cause."),
        uri,
        headers);
  }
}
