package waybill.connect.destination;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.camel.Exchange;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.durable.Hold;
import waybill.durable.dispatch.StepOptions;
import waybill.durable.journal.Attempt;

/**
 * Notices that the links which a branch follows go in a circle, by Brent's method: one link is the
 * mark, which moves on whenever the number of links has doubled. That finds a circle of any length,
 * with a state of fixed size that hand-offs pass on in a variable.
 *
 * <p>Coming back to the mark is not enough, because every page of a list may link to the same
 * record. The links between two returns must be the same twice in a row.
 *
 * @param links how many the branch has followed
 * @param lap a digest of the mark and the links since the branch was last there
 * @param lastLap the same for the lap before
 */
record LinkTrail(long links, String mark, String lap, String lastLap) {
  /** A route may well read one link a few times, so the first mark is set no earlier than this. */
  private static final int FIRST_MARK = 16;

  private static final LinkTrail NEW = new LinkTrail(0, "", "", "");

  /** Notes a request that has been answered, and holds the step if it has closed a circle. */
  static void note(Exchange exchange, UrlTemplate url, Request request) {
    if (url.follow().isEmpty() || !request.method().equals("GET")) {
      return;
    }
    LinkTrail trail = of(Json.of(exchange.getVariable(StepOptions.LINK_TRAIL)));
    String link = Digest.of(request.url().toString());
    if (link.equals(trail.mark) && trail.lap.equals(trail.lastLap)) {
      Attempt attempt = Attempt.of(exchange);
      // A retry looks once more, since the service may have been mended.
      if (attempt.claim().attempt() == 1 || !attempt.isFirst("circle")) {
        throw new Hold(
            "the links to follow go in a circle, which leads back to "
                + attempt.redaction().inText(request.url().toString())
                + ". End the route's paging before that link or, to poll it, hand off with a delay.");
      }
      trail = NEW;
    }
    exchange.setVariable(StepOptions.LINK_TRAIL, trail.after(link).toJson());
  }

  private LinkTrail after(String link) {
    long count = links + 1;
    if (count >= FIRST_MARK && Long.bitCount(count) == 1) {
      return new LinkTrail(count, link, link, "");
    }
    return link.equals(mark)
        ? new LinkTrail(count, mark, mark, lap)
        : new LinkTrail(count, mark, Digest.of(lap, link), lastLap);
  }

  private static LinkTrail of(JsonNode json) {
    return new LinkTrail(
        json.path("links").asLong(),
        json.path("mark").asText(),
        json.path("lap").asText(),
        json.path("lastLap").asText());
  }

  private ObjectNode toJson() {
    return Json.object()
        .put("links", links)
        .put("mark", mark)
        .put("lap", lap)
        .put("lastLap", lastLap);
  }
}
