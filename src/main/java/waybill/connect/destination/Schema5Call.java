package waybill.connect.destination;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Base64;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import waybill.base.Digest;
import waybill.durable.journal.Call;
import waybill.durable.journal.Schema5Memo;
import waybill.durable.queue.Claim;

/**
 * Finds a call in the memo of a step that began under database schema 5. That schema identified a
 * call by its method and URL, and inside a split, multicast or loop by its body too.
 */
record Schema5Call(Schema5Memo memo, String kind) {
  static Schema5Call of(Schema5Memo memo, String destination, Exchange exchange, Request request) {
    boolean oneOfMany =
        Stream.of(Exchange.SPLIT_INDEX, Exchange.MULTICAST_INDEX, Exchange.LOOP_INDEX)
            .anyMatch(name -> exchange.getProperty(name) != null);
    return new Schema5Call(
        memo,
        String.join(" ", destination, request.method(), Digest.of(request.url().toString()))
            + (oneOfMany ? " " + Digest.of(request.body()) : ""));
  }

  /** The call's stored reply, if the call is not a GET and has succeeded before. */
  Optional<Reply> reply(Request request) {
    return memo.get("reply " + memo.next(kind))
        .map(
            json ->
                Reply.of(
                    new Call.Answer(json, Base64.getDecoder().decode(json.path("body").asText()))))
        .filter(reply -> reply.status() < 400 && !request.method().equals("GET"));
  }

  /** The idempotency key that schema 5 would have sent next, and the job that it was polling. */
  Call.Inherited inherited(Claim claim) {
    String name = memo.next(kind);
    int spoiled = memo.get("spoiled " + name).map(JsonNode::size).orElse(0);
    String key =
        Digest.of(
            claim.origin().key(),
            claim.createdAt() + " " + claim.stepId(),
            name,
            String.valueOf(spoiled));
    return new Call.Inherited(key, memo.get("job " + name).orElse(null));
  }

  void succeeded() {
    memo.succeeded(kind);
  }
}
