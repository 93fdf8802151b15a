package waybill.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.durable.journal.Call;

/** A Mailchimp list as it is documented. An archived member stays so unless a status is sent. */
public final class Mailchimp extends Receiver {
  private final Map<String, ObjectNode> members = new HashMap<>();

  public Mailchimp(Clock clock) {
    super(clock);
  }

  public synchronized void add(String address, String status) {
    members
        .computeIfAbsent(Digest.md5(address.toLowerCase(Locale.ROOT)), any -> Json.object())
        .put("email_address", address)
        .put("status", status);
  }

  /** Those who are not archived. */
  public synchronized List<ObjectNode> members() {
    return members.values().stream()
        .filter(member -> !member.path("status").asText().equals("archived"))
        .toList();
  }

  @Override
  public synchronized Answer normally(Call call) {
    if (!Http.basicHeader("waybill", "mailchimp-key-us6").equals(call.header("Authorization"))) {
      return Answer.status(401);
    }
    String hash = call.path().replace("/3.0/lists/list1/members/", "").replace("/tags", "");
    ObjectNode member = members.get(hash);
    boolean listed = member != null && members().contains(member);
    if (call.method().equals("PUT")) {
      JsonNode sent = call.json();
      if (!Digest.md5(sent.path("email_address").asText().toLowerCase(Locale.ROOT)).equals(hash)) {
        return Answer.json(400, Map.of("detail", "The hash is not the address's"));
      }
      ObjectNode known =
          members.computeIfAbsent(
              hash, any -> Json.object().put("status", sent.path("status_if_new").asText()));
      return Answer.json(200, known.<ObjectNode>setAll((ObjectNode) sent));
    }
    if (member == null) {
      return Answer.json(404, Map.of("status", 404));
    }
    if (call.method().equals("GET")) {
      return Answer.json(200, member);
    }
    if (call.path().endsWith("/tags")) {
      JsonNode tag = call.json().at("/tags/0");
      ArrayNode tags = member.putArray("tags");
      if (tag.path("status").asText().equals("active")) {
        tags.addObject().put("name", tag.path("name").asText());
      }
      return Answer.status(204);
    }
    member.put("status", "archived");
    return Answer.status(listed ? 204 : 405);
  }
}
