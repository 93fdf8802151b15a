package waybill.invoice;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.support.DefaultExchange;
import waybill.base.Causes;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.connect.account.AddressParser;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.queue.Payload;
import waybill.durable.queue.Store;
import waybill.operate.api.Feature;
import waybill.operate.approval.ApprovalRequest;

/** Asks the routes what becomes of an open request after a change of the rules. */
record SuccessorRoute(Feature.Host host) {
  private static final String URI = "direct:invoice-successor";

  /**
   * Gives the person who is asked instead, if any. The route has the variables of the step that
   * asked, and the body has the rules and those who are barred from the request.
   */
  Optional<String> of(InvoiceRights.Question question, RuleHistory history) {
    Store store = host.store();
    ApprovalRequest ask = question.ask();
    ObjectNode change = Json.object().put("asked", ask.approver());
    change.set("before", ApprovalRule.json(history.last().before()));
    change.set("after", ApprovalRule.json(history.rules()));
    change.set("barred", Json.of(history.barred(question.request())));
    Exchange answer = new DefaultExchange(host.context());
    ExchangePayloads.restore(
        answer, Payload.json("{}").withVariables(question.variables()), question.run().origin());
    answer.getMessage().setBody(change);
    try (ProducerTemplate routes = host.context().createProducerTemplate()) {
      routes.send(URI + "?block=false", answer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    JsonNode successor = Json.of(answer.getMessage().getBody());
    if (answer.isFailed() || !(successor.isNull() || AddressParser.isMail(successor.asText()))) {
      String cause =
          "the open request of run "
              + ask.runId()
              + " cannot follow the new rules, because "
              + URI
              + (answer.isFailed()
                  ? " has failed: " + Causes.describe(answer.getException())
                  : " gave neither a mail address nor null");
      store
          .db()
          .change(sql -> store.problems().raiseOnce(sql, "approval rules", Causes.line(cause)));
      throw new HttpProblem(503, "The rules are saved, but " + cause);
    }
    return Optional.ofNullable(successor.textValue());
  }
}
