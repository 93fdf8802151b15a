package waybill.connect.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.base.settings.Settings;
import waybill.durable.queue.Payload;

/** How one kind of sender signs its webhooks, and where it puts an event's id. */
interface SignatureScheme {
  /**
   * The signatures that a request presents, before they are verified.
   *
   * @param prefix what is signed before the body
   * @param signatures the given signatures, of which one must be right
   * @param timestamp in seconds, if the sender signs one
   */
  record Claimed(
      String prefix, List<String> signatures, boolean inBase64, @Nullable String timestamp) {}

  Claimed claimed(WebhookRequest delivery);

  /** The id of the request's event. Throws {@link HttpProblem} if there is none. */
  String eventId(WebhookRequest delivery, Payload payload);

  default Hmac key(String secret) {
    return new Hmac(secret.getBytes(UTF_8));
  }

  /** The kind of signing that a route names. Any other name is configured by the settings. */
  static SignatureScheme named(String name, Settings group) {
    return switch (name) {
      case "stripe" -> new Stripe();
      case "standard" -> new Standard();
      case "github" -> new Plain("X-Hub-Signature-256", false, "X-GitHub-Delivery", null);
      default -> Plain.from(group);
    };
  }

  private static String idInHeader(WebhookRequest delivery, String header) {
    return required(delivery.header(header), "the header " + header);
  }

  private static String idInField(Payload payload, String field) {
    JsonNode id = payload.asJson().at("/" + field.replace('.', '/'));
    return required(id.isNull() ? "" : id.asText(), "the field " + field);
  }

  private static String required(String id, String where) {
    if (id.isBlank()) {
      throw new HttpProblem(400, "The event has no id in " + where + ".");
    }
    return id;
  }

  /** The values that follow the label in a list such as {@code t=1,v1=a,v1=b}. */
  private static List<String> labelled(String list, String separator, String label) {
    return Stream.of(list.split(separator))
        .map(String::strip)
        .filter(item -> item.startsWith(label))
        .map(item -> item.substring(label.length()))
        .toList();
  }

  /** Stripe's signing. The whole secret, with its prefix, is the key. */
  record Stripe() implements SignatureScheme {
    @Override
    public Claimed claimed(WebhookRequest delivery) {
      String header = delivery.signedBy("Stripe-Signature");
      String time = labelled(header, ",", "t=").stream().findFirst().orElse("");
      return new Claimed(time + ".", labelled(header, ",", "v1="), false, time);
    }

    @Override
    public String eventId(WebhookRequest delivery, Payload payload) {
      return idInField(payload, "id");
    }
  }

  /** Signing by the Standard Webhooks specification. */
  record Standard() implements SignatureScheme {
    @Override
    public Claimed claimed(WebhookRequest delivery) {
      String time = delivery.signedBy("webhook-timestamp");
      return new Claimed(
          delivery.signedBy("webhook-id") + "." + time + ".",
          labelled(delivery.signedBy("webhook-signature"), " ", "v1,"),
          true,
          time);
    }

    @Override
    public String eventId(WebhookRequest delivery, Payload payload) {
      return idInHeader(delivery, "webhook-id");
    }

    @Override
    public Hmac key(String secret) {
      return Hmac.ofStandardSecret(secret, 1);
    }
  }

  /** A signature of the body alone. Where no id is named, the body's digest is the id. */
  record Plain(String header, boolean inBase64, @Nullable String idHeader, @Nullable String idField)
      implements SignatureScheme {
    static Plain from(Settings group) {
      Optional<String> idHeader = group.optional("id-header");
      Optional<String> idField = group.optional("id-field");
      if (idHeader.isPresent() && idField.isPresent()) {
        group.fault("id-field", "cannot be set beside " + group.name("id-header"));
      }
      return new Plain(
          group.optional("header").orElse("X-Signature"),
          group.choice("encoding", "hex", "base64").equals("base64"),
          idHeader.orElse(null),
          idField.orElse(null));
    }

    @Override
    public Claimed claimed(WebhookRequest delivery) {
      return new Claimed(
          "", List.of(delivery.signedBy(header).replaceFirst("(?i)^sha256=", "")), inBase64, null);
    }

    @Override
    public String eventId(WebhookRequest delivery, Payload payload) {
      if (idHeader != null) {
        return idInHeader(delivery, idHeader);
      }
      return idField == null ? Digest.of(delivery.body()) : idInField(payload, idField);
    }
  }
}
