package waybill.api;

import jakarta.ws.rs.core.Response;
import org.jboss.logging.Logger;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import waybill.store.StoreException;

/** Answers refusals and a failing database as problem+json. */
final class ProblemReplies {
  private static final Logger LOG = Logger.getLogger(ProblemReplies.class);

  @ServerExceptionMapper
  Response refusal(Problem problem) {
    Response.ResponseBuilder reply =
        Response.status(problem.status()).type(Problem.TYPE).entity(problem.json());
    return (problem.status() == 429 || problem.status() == 503
            ? reply.header("Retry-After", 60)
            : reply)
        .build();
  }

  @ServerExceptionMapper
  Response database(StoreException failure) {
    LOG.error(failure.getMessage());
    return refusal(
        new Problem(503, "The database is not available. Send the same request again later."));
  }
}
