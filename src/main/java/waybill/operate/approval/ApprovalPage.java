package waybill.operate.approval;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.annotation.security.PermitAll;
import jakarta.ws.rs.Consumes;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.FormParam;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.durable.history.History;
import waybill.durable.queue.NewStep;
import waybill.durable.queue.Payload;
import waybill.durable.queue.RunOrigin;
import waybill.durable.queue.Store;
import waybill.operate.api.ApiServices;
import waybill.operate.auth.BrowserLogin;
import waybill.operate.web.BrowserSessions;
import waybill.operate.web.PageViewer;

/** The page behind an approval's link. The link shows the request; only its approver can decide. */
@Path("/approve/{token}")
@PermitAll
public final class ApprovalPage {
  private static final int LONGEST_COMMENT = 2000;
  private static final int MOST_OTHERS = 50;

  private final ApiServices api;
  private final Store store;
  private final PageViewer viewer;
  private final BrowserSessions browsers;

  ApprovalPage(ApiServices api, PageViewer viewer, BrowserSessions browsers) {
    this.api = api;
    this.store = api.store();
    this.viewer = viewer;
    this.browsers = browsers;
  }

  /** Shows the request. A GET changes nothing, because mail scanners open links. */
  @GET
  public Response show(@PathParam("token") String token, @Context HttpHeaders headers) {
    return viewer.page(200, "approve", view(token, headers)).build();
  }

  /**
   * Sends a code, confirms one, or decides. The field {@code seen} tells which code was the newest
   * when the page was made, so that a double tap mails only one code.
   */
  @POST
  @Consumes(MediaType.APPLICATION_FORM_URLENCODED)
  public Response submit(
      @PathParam("token") String token,
      @FormParam("action") @DefaultValue("") String action,
      @FormParam("code") @DefaultValue("") String code,
      @FormParam("comment") @DefaultValue("") String comment,
      @FormParam("seen") @Nullable String seen,
      @Context HttpHeaders headers) {
    store.listeners().rights().review(ask(token).id());
    ApprovalRequest ask = ask(token);
    Optional<BrowserLogin> known = browsers.approver(headers, ask.approver());
    try {
      if (!ask.isOpen() || !ask.token().equals(token)) {
        return outcome(token, action).build();
      } else if (known.isEmpty() && api.sso().isPresent()) {
        throw new HttpProblem(403, "Sign in first.");
      } else if (known.isEmpty() && action.equals("send-code")) {
        sendCode(ask, seen);
        String notice = "A code is on its way to " + ask.approver() + ".";
        return comment.isEmpty()
            ? viewer.done(path(token), notice).build()
            : again(200, notice, token, comment, headers);
      }
      return decide(
          ask, known, code.replaceAll("\\D", ""), action, comment.replace("\r\n", "\n").strip());
    } catch (HttpProblem problem) {
      return again(problem.status(), String.valueOf(problem.getMessage()), token, comment, headers);
    }
  }

  /** The page once more, with the comment that was typed. */
  private Response again(
      int status, String notice, String token, String comment, HttpHeaders headers) {
    ObjectNode view =
        view(token, headers)
            .put("notice", notice)
            .put("comment", comment)
            .put("address", path(token));
    return viewer.page(status, "approve", view).build();
  }

  private void sendCode(ApprovalRequest ask, @Nullable String seen) {
    NewStep mail =
        new NewStep(SignInCodes.FLOW, Payload.json(Json.text(Json.object().put("ask", ask.id()))));
    RunOrigin origin = RunOrigin.of("code:" + ask.id() + ":" + UUID.randomUUID(), store.now());
    SignInCodes codes = new SignInCodes(store.clock());
    boolean sent =
        store
            .db()
            .write(
                sql -> {
                  codes.lock(sql, ask.id());
                  if (seen != null
                      && !seen.equals(codes.version(sql, ask.id()))
                      && codes.current(sql, ask.id()).isPresent()) {
                    return true;
                  }
                  boolean renewed = codes.renew(sql, ask.id());
                  if (renewed) {
                    store.starts().start(sql, SignInCodes.FLOW, origin, List.of(mail));
                  }
                  return renewed;
                });
    if (!sent) {
      throw new HttpProblem(429, "Too many codes were sent for this request. Try again tomorrow.");
    }
  }

  /**
   * Checks the code and records the decision in one transaction, so that a second tap never finds
   * the code used and the decision missing.
   */
  private Response decide(
      ApprovalRequest ask,
      Optional<BrowserLogin> known,
      String code,
      String action,
      String comment) {
    if (known.isEmpty() && code.isEmpty()) {
      throw new HttpProblem(403, "First confirm that it is you, with the code from the mail.");
    } else if (comment.length() > LONGEST_COMMENT) {
      throw new HttpProblem(422, "The comment may have " + LONGEST_COMMENT + " characters.");
    }
    BrowserLogin login =
        known.orElseGet(
            () ->
                new BrowserLogin(
                    ask.approver(),
                    BrowserSessions.APPROVER,
                    "code mailed to the approver, confirmed "
                        + store.now().truncatedTo(ChronoUnit.SECONDS)));
    boolean decides = action.equals("approve") || action.equals("reject");
    boolean proved =
        store
            .db()
            .write(
                sql -> {
                  store.runs().lockIfActive(sql, ask.runId());
                  boolean isApprover =
                      known.isPresent() || new SignInCodes(store.clock()).redeem(sql, ask, code);
                  if (isApprover && decides) {
                    new ApprovalRequests(store)
                        .decide(sql, ask, action.equals("approve"), login.proof(), comment);
                  }
                  return isApprover;
                });
    if (decides && proved) {
      store.listeners().rights().review(ask.id()); // the right may have been lost just now
    }
    boolean open = ask(ask.token()).equals(ask);
    if (open && !proved) {
      throw new HttpProblem(403, "That code is wrong, used or more than ten minutes old.");
    }
    Response.ResponseBuilder reply =
        open
            ? viewer.done(path(ask.token()), "This browser now knows you.")
            : outcome(ask.token(), action);
    return (proved && known.isEmpty()
            ? reply.cookie(browsers.remember(login, Duration.ofDays(30)))
            : reply)
        .build();
  }

  /**
   * Answers a form whose link can no longer decide. A repeat of the decision that was made is
   * thanked, and not refused.
   */
  private Response.ResponseBuilder outcome(String token, String action) {
    ApprovalRequest ask = ask(token);
    String wanted =
        action.equals("approve") ? "approved" : action.equals("reject") ? "rejected" : "";
    return ask.token().equals(token) && ask.state().equals(wanted)
        ? viewer.done(path(token), "Thank you.")
        : viewer.refused(
            path(token), "Nothing was changed, because this link no longer decides anything.");
  }

  /** Finds the link's question. After a hand-over, the question's token is not this one. */
  private ApprovalRequest ask(String token) {
    return store
        .db()
        .read(
            sql ->
                new ApprovalRequests(store)
                    .byToken(sql, token)
                    .or(() -> new HandOvers(store).byRetiredToken(sql, token)))
        .orElseThrow(
            () ->
                new HttpProblem(
                    404,
                    "This link is not known. Go back to the mail, and check that the link was copied whole."));
  }

  private static String path(String token) {
    return "/approve/" + token;
  }

  private ObjectNode view(String token, HttpHeaders headers) {
    ApprovalRequest ask = ask(token);
    boolean handedOver = !ask.token().equals(token);
    boolean known = !handedOver && browsers.approver(headers, ask.approver()).isPresent();
    // If the question was retired, show the run's newest question, such as its escalation.
    ApprovalRequest outcome =
        ask.state().equals("retired")
            ? store
                .db()
                .read(sql -> new ApprovalRequests(store).latest(sql, ask.runId()))
                .filter(later -> later.title().equals(ask.title()))
                .orElse(ask)
            : ask;
    boolean active = !store.db().read(sql -> History.active(sql, List.of(ask.runId()))).isEmpty();
    SignInCodes codes = new SignInCodes(store.clock());
    ObjectNode view =
        Json.object()
            .put("title", ask.title())
            .put("approver", ask.approver())
            .put("retired", handedOver || !ask.isOpen() || !active)
            .put("decision", outcome.decidedAt() == null ? null : outcome.state())
            .put("decidedBy", outcome.approver())
            .put("decidedAt", viewer.time(outcome.decidedAt()))
            .put(
                "passedTo",
                outcome.isOpen() && active && !outcome.isWithNobody() ? outcome.approver() : null)
            .put("passedHow", outcome.id() == ask.id() ? "handed over" : "escalated")
            .put("known", known)
            .put("mustSignIn", !known && api.sso().isPresent())
            .put("path", path(token))
            .put("codeSent", store.db().read(sql -> codes.current(sql, ask.id())).isPresent())
            .put("seen", store.db().<String>read(sql -> codes.version(sql, ask.id())))
            .put("comment", "")
            .set("details", ask.rows());
    // Only someone who has proved to be the approver gets the other links.
    List<ApprovalRequest> others =
        known
            ? store
                .db()
                .read(
                    sql ->
                        new ApprovalRequests(store)
                            .unanswered(sql, ask.approver(), 0, MOST_OTHERS + 2))
                .stream()
                .filter(other -> other.id() != ask.id())
                .toList()
            : List.of();
    ArrayNode list = view.put("moreOthers", others.size() > MOST_OTHERS).putArray("others");
    others.stream()
        .limit(MOST_OTHERS)
        .forEach(
            other ->
                list.addObject()
                    .put("path", path(other.token()))
                    .put("title", other.title())
                    .put("gist", other.gist()));
    return view;
  }
}
