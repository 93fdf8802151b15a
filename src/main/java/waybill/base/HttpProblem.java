package waybill.base;

import jakarta.ws.rs.core.Response;

/** A refusal, which the caller gets as problem+json. */
public final class HttpProblem extends RuntimeException {
  public static final String TYPE = "application/problem+json";

  private final int status;

  public HttpProblem(int status, String detail) {
    super(detail, null, false, false);
    this.status = status;
  }

  public int status() {
    return status;
  }

  public String json() {
    Response.Status known = Response.Status.fromStatusCode(status);
    return Json.text(
        Json.object()
            .put("title", known == null ? "Unprocessable Content" : known.getReasonPhrase())
            .put("status", status)
            .put("detail", getMessage()));
  }
}
