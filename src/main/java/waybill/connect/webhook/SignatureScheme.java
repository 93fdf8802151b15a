package waybill.connect.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.base.HttpProblem;
import waybill.base.settings.Settings;
import waybill.data.text.MultipartForm;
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

  /** The answer, if a request that has been verified only proves the URL. */
  default Optional<String> challenge(WebhookRequest delivery) {
    return Optional.empty();
  }

  default Hmac key(String secret) {
    return new Hmac(secret.getBytes(UTF_8));
  }

  /** The kind of signing that a route names. Any other name is configured by the settings. */
  static SignatureScheme named(String name, Settings group) {
    return switch (name) {
      case "stripe" -> new Stripe();
      case "standard" -> new Standard();
      case "slack" -> new Slack();
      case "meta" -> new Meta(group.required("verify-token"));
      case "token" -> new Token(Plain.withIds("", false, group));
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
      String time = delivery.signedBy(named(delivery, "timestamp"));
      return new Claimed(
          delivery.signedBy(named(delivery, "id")) + "." + time + ".",
          labelled(delivery.signedBy(named(delivery, "signature")), " ", "v1,"),
          true,
          time);
    }

    /** Svix has its own names for the same headers. */
    private static String named(WebhookRequest delivery, String header) {
      return (delivery.header("svix-signature").isEmpty() ? "webhook-" : "svix-") + header;
    }

    @Override
    public String eventId(WebhookRequest delivery, Payload payload) {
      return idInHeader(delivery, named(delivery, "id"));
    }

    @Override
    public Hmac key(String secret) {
      return Hmac.ofStandardSecret(secret, 1);
    }
  }

  /** Slack's signing. Commands and interactions have no event id, so their digest serves. */
  record Slack() implements SignatureScheme {
    @Override
    public Claimed claimed(WebhookRequest delivery) {
      String time = delivery.signedBy("X-Slack-Request-Timestamp");
      return new Claimed(
          "v0:" + time + ":",
          labelled(delivery.signedBy("X-Slack-Signature"), ",", "v0="),
          false,
          time);
    }

    @Override
    public Optional<String> challenge(WebhookRequest delivery) {
      JsonNode event = delivery.asItCame(null).asJson();
      return Optional.of(event.path("challenge").asText())
          .filter(
              any ->
                  event.path("type").asText().equals("url_verification")
                      || event.asText().matches("(.*&)?ssl_check=1(&.*)?"));
    }

    @Override
    public String eventId(WebhookRequest delivery, Payload payload) {
      return payload.asJson().path("event_id").asText(Digest.of(delivery.body()));
    }
  }

  /** Meta's signing. Its events have no id, and it proves a URL by a GET with the verify token. */
  record Meta(String verifyToken) implements SignatureScheme {
    @Override
    public Claimed claimed(WebhookRequest delivery) {
      return new Claimed(
          "", labelled(delivery.signedBy("X-Hub-Signature-256"), ",", "sha256="), false, null);
    }

    @Override
    public String eventId(WebhookRequest delivery, Payload payload) {
      return Digest.of(delivery.body());
    }
  }

  /** No signing: the secret is in the URL. Microsoft Graph proves a URL with a validationToken. */
  record Token(Plain ids) implements SignatureScheme {
    static final Pattern USABLE = Pattern.compile("[\\w.~-]{16,}");

    /**
     * It presents the HMAC of the body under the URL's secret, so that it is compared like any
     * other.
     */
    @Override
    public Claimed claimed(WebhookRequest delivery) {
      if (delivery.token().isEmpty()) {
        throw new HttpProblem(401, "The URL lacks its secret.");
      }
      return new Claimed(
          "",
          List.of(
              HexFormat.of()
                  .formatHex(new Hmac(delivery.token().getBytes(UTF_8)).of("", delivery.body()))),
          false,
          null);
    }

    @Override
    public Hmac key(String secret) {
      return new Hmac(Settings.check(USABLE.matcher(secret).matches(), secret).getBytes(UTF_8));
    }

    @Override
    public Optional<String> challenge(WebhookRequest delivery) {
      return Optional.ofNullable(delivery.query().get("validationToken"));
    }

    @Override
    public String eventId(WebhookRequest delivery, Payload payload) {
      return ids.eventId(delivery, payload);
    }
  }

  /** A signature of the body alone. Where no id is named, the body's digest is the id. */
  record Plain(String header, boolean inBase64, @Nullable String idHeader, @Nullable String idField)
      implements SignatureScheme {
    static Plain from(Settings group) {
      return withIds(
          group.optional("header").orElse("X-Signature"),
          group.choice("encoding", "hex", "base64").equals("base64"),
          group);
    }

    static Plain withIds(String header, boolean inBase64, Settings group) {
      Optional<String> idHeader = group.optional("id-header");
      Optional<String> idField = group.optional("id-field");
      if (idHeader.isPresent() && idField.isPresent()) {
        group.fault("id-field", "cannot be set beside " + group.name("id-header"));
      }
      return new Plain(header, inBase64, idHeader.orElse(null), idField.orElse(null));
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
      // A multipart body has another boundary each time that it is sent.
      return idField == null
          ? Digest.of(
              MultipartForm.isType(delivery.header("Content-Type"))
                  ? payload.body()
                  : delivery.body())
          : idInField(payload, idField);
    }
  }
}
