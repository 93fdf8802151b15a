package waybill.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import waybill.base.Json;
import waybill.durable.journal.Call;

/**
 * Stripe as it documents itself, with stored idempotency keys. The card pm_declined declines, and
 * pm_bank is a bank account.
 */
public final class Stripe extends Receiver {
  private final Map<String, ObjectNode> objects = new LinkedHashMap<>();
  private final Map<String, Answer> replays = new HashMap<>();
  private final List<String> charges = new ArrayList<>();

  public Stripe(Clock clock) {
    super(clock);
  }

  /** Every object of that kind that was ever made. */
  public synchronized List<ObjectNode> all(String kind) {
    return objects.values().stream()
        .filter(object -> object.path("object").asText().equals(kind))
        .toList();
  }

  public synchronized List<ObjectNode> live(String kind) {
    return all(kind).stream().filter(object -> !object.path("gone").asBoolean()).toList();
  }

  /** The customer of each charge. */
  public synchronized List<String> charges() {
    return List.copyOf(charges);
  }

  /** Has Stripe replay this answer for the call's key from now on. */
  public synchronized Answer stored(Call call, Answer given) {
    Answer answer =
        given.status() == 500 ? Answer.status(500, "Stripe-Should-Retry", "false") : given;
    if (call.header("Idempotency-Key") != null) {
      replays.put(call.header("Idempotency-Key"), answer);
    }
    return answer;
  }

  @Override
  public synchronized Answer normally(Call call) {
    if (!"Bearer sk_test_key".equals(call.header("Authorization"))
        || call.header("Stripe-Version") == null) {
      return error(401, "No key or version");
    }
    if (call.method().equals("POST")
        && (call.header("Idempotency-Key") == null || call.body().startsWith("{"))) {
      return error(400, "No form or idempotency key");
    }
    Answer replay = replays.get(call.header("Idempotency-Key"));
    return replay != null ? replay : stored(call, serve(call, call.form()));
  }

  private Answer serve(Call call, Map<String, String> form) {
    String[] path = call.path().split("/");
    String id = path.length > 3 ? path[3] : "";
    ObjectNode object = objects.get(id);
    String action = call.method() + " " + call.path().replaceFirst("^(/v1/\\w+/)\\w+", "$1ID");
    if (!id.isEmpty()
        && !action.endsWith("attach")
        && (object == null || object.path("gone").asBoolean())) {
      return error(action.endsWith("detach") ? 400 : 404, "No such object");
    }
    return switch (action) {
      case "GET /v1/customers" -> list("customer", "email", form);
      case "GET /v1/subscriptions" -> list("subscription", "customer", form);
      case "POST /v1/customers" ->
          ok(create("customer", "cus", form).put("email", form.get("email")));
      case "POST /v1/payment_methods/ID/attach" -> attach(id, form.get("customer"));
      case "POST /v1/subscriptions" -> subscribe(form);
      case "POST /v1/invoices/ID/pay" -> pay(object);
      case "GET /v1/invoices/ID" -> ok(object);
      case "DELETE /v1/customers/ID",
          "DELETE /v1/subscriptions/ID",
          "POST /v1/payment_methods/ID/detach" -> {
        objects.values().stream()
            .filter(each -> each.path("customer").asText().equals(id))
            .forEach(each -> each.put("gone", true));
        yield ok(object.put("gone", true));
      }
      default -> error(404, "No such URL");
    };
  }

  private Answer attach(String id, String customer) {
    ObjectNode card =
        objects.computeIfAbsent(
            id, key -> Json.object().put("id", id).put("object", "card").put("customer", customer));
    card.put("type", id.startsWith("pm_bank") ? "us_bank_account" : "card");
    return card.path("customer").asText().equals(customer) && !card.has("gone")
        ? ok(card)
        : error(400, "The card was used before");
  }

  private Answer subscribe(Map<String, String> form) {
    if (!"price_1".equals(form.get("items[0][price]"))) {
      return error(400, "No such price");
    }
    ObjectNode invoice =
        create("invoice", "in", form)
            .put("status", "open")
            .put("card", form.get("default_payment_method"));
    invoice.put("customer", form.get("customer"));
    if (!"default_incomplete".equals(form.get("payment_behavior"))) {
      pay(invoice);
    }
    return ok(
        create("subscription", "sub", form)
            .put("customer", form.get("customer"))
            .put("status", "incomplete")
            .put("latest_invoice", invoice.path("id").asText()));
  }

  private Answer pay(ObjectNode invoice) {
    if (invoice.path("status").asText().equals("paid")) {
      return error(400, "Invoice is already paid");
    }
    if (invoice.path("card").asText().startsWith("pm_declined")) {
      return error(402, "Your card was declined.");
    }
    charges.add(invoice.path("customer").asText());
    return ok(invoice.put("status", "paid"));
  }

  private ObjectNode create(String kind, String prefix, Map<String, String> form) {
    ObjectNode object =
        Json.object().put("id", prefix + "_" + (objects.size() + 1)).put("object", kind);
    object.putObject("metadata").put("waybill_run", form.get("metadata[waybill_run]"));
    objects.put(object.path("id").asText(), object);
    return object;
  }

  private Answer list(String kind, String field, Map<String, String> form) {
    return ok(
        Map.of(
            "data",
            live(kind).stream()
                .filter(object -> object.path(field).asText().equals(form.get(field)))
                .toList()));
  }

  private static Answer ok(Object body) {
    return Answer.json(200, body);
  }

  private static Answer error(int status, String message) {
    return Answer.json(status, Map.of("error", Map.of("message", message)));
  }
}
