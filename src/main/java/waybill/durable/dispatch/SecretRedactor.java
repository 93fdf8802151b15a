package waybill.durable.dispatch;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.base.settings.Secrets;

/**
 * Removes secrets from what one run stores of its calls. JSON stays JSON, and what the run's sender
 * wrote stays as it is, even where it happens to be a short password.
 */
public final class SecretRedactor {
  private final Secrets secrets;
  private final Supplier<String> input;
  private final Set<String> own = ConcurrentHashMap.newKeySet();
  private @Nullable String read;

  /** The run's input is asked for only when a text holds something that may be a secret. */
  SecretRedactor(Secrets secrets, Supplier<String> input) {
    this.secrets = secrets;
    this.input = input;
  }

  private synchronized boolean isSendersText(String text) {
    if (read == null) {
      read = input.get();
    }
    return read.contains(text);
  }

  /** Adds a secret that only this attempt has, such as the token in an approver's link. */
  public void hide(String secret) {
    own.add(secret);
  }

  /** Whether the text has a secret that only this attempt knows. */
  public boolean hasOwnSecret(String text) {
    return own.stream().anyMatch(text::contains);
  }

  /** Hides the secrets in a URL, a header or a cause. */
  public String inText(String text) {
    return Secrets.hideParameters(hideKnown(text), this::isSendersText);
  }

  /** Hides the secrets in the body of a request or a reply. */
  public String inBody(String body) {
    return keepingJson(body, this::inText);
  }

  /**
   * Hides only known secrets, which a service may have echoed, in a run's result. Other URL
   * parameters stay, so that links in the result go on working.
   */
  public String inResult(String result) {
    return keepingJson(result, this::hideKnown);
  }

  private String hideKnown(String text) {
    String hidden = secrets.hideSent(text, this::isSendersText);
    for (String secret : own) {
      hidden = hidden.replace(secret, Secrets.HIDDEN);
    }
    return hidden;
  }

  private String keepingJson(String text, UnaryOperator<String> hide) {
    if (own.isEmpty() && text.indexOf('=') < 0 && hideAll(text).equals(text)) {
      return text;
    }
    String hidden = hide.apply(text);
    if (hidden.equals(text) && hideAll(text).equals(text)) {
      return text;
    }
    try {
      JsonNode json = Json.parse(text);
      JsonNode clean = clean("", json, hide);
      return clean.equals(json) ? text : Json.text(clean);
    } catch (UncheckedIOException notJson) {
      return hidden;
    }
  }

  private String hideAll(String text) {
    return secrets.hideSent(text, secret -> false);
  }

  private JsonNode clean(String name, JsonNode json, UnaryOperator<String> hide) {
    if (json.isObject()) {
      ObjectNode object = Json.object();
      json.properties()
          .forEach(
              field ->
                  object.set(
                      secrets.hideSent(field.getKey(), secret -> true),
                      clean(field.getKey(), field.getValue(), hide)));
      return object;
    }
    if (json.isArray()) {
      return Json.array().addAll(json.valueStream().map(item -> clean(name, item, hide)).toList());
    }
    String text = json.asText();
    String hidden =
        Secrets.isSecretName(name)
            ? hideAll(hide.apply(text))
            : json.isTextual() ? hide.apply(text) : text;
    return hidden.equals(text) ? json : TextNode.valueOf(hidden);
  }
}
