package waybill.connect.destination;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import waybill.base.settings.Secrets;

/**
 * Removes a call's credentials from its reply, before a route, the journal or a later step gets it.
 * A short password may be an ordinary word, so it goes only where a JSON field is named like a
 * secret.
 */
final class EchoedSecrets {
  static final int UNMISTAKABLE = 12;
  private static final Pattern FIELD = Pattern.compile("\"([\\w.-]{1,60})\"\\s*:\\s*\"$");
  private static final int LONGEST_FIELD = 80;

  private final Map<String, String> credentials;
  private final List<String> secrets = new ArrayList<>();

  /** Takes the headers with which the call signed in. */
  EchoedSecrets(Map<String, String> credentials) {
    this.credentials = credentials;
    for (String header : credentials.values()) {
      String secret = header.substring(header.lastIndexOf(' ') + 1);
      secrets.add(secret);
      if (header.startsWith("Basic ")
          && secret.matches("([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?")) {
        String pair = new String(Base64.getDecoder().decode(secret), UTF_8);
        String password = pair.substring(pair.indexOf(':') + 1);
        secrets.add(password);
        secrets.add(new String(JsonStringEncoder.getInstance().quoteAsString(password)));
      }
    }
    secrets.removeIf(String::isEmpty);
  }

  boolean areOf(Map<String, String> others) {
    return credentials.equals(others);
  }

  /**
   * Headers stay, because a link in one may be the only way to the next page or the job. No step's
   * input has them.
   */
  Reply removeFrom(Reply reply) {
    if (secrets.isEmpty() || reply.isTooLarge()) {
      return reply;
    }
    // This charset keeps every byte as it is.
    String body = new String(reply.body(), ISO_8859_1);
    String clean = body;
    for (String secret : secrets) {
      clean = without(new String(secret.getBytes(UTF_8), ISO_8859_1), clean);
    }
    return clean.equals(body)
        ? reply
        : new Reply(reply.status(), reply.headers(), clean.getBytes(ISO_8859_1));
  }

  private static String without(String secret, String text) {
    if (secret.length() >= UNMISTAKABLE || !text.contains(secret)) {
      return text.replace(secret, Secrets.HIDDEN);
    }
    return Pattern.compile(Pattern.quote(secret) + "(?=\")")
        .matcher(text)
        .replaceAll(
            found -> {
              Matcher field =
                  FIELD
                      .matcher(text)
                      .region(Math.max(0, found.start() - LONGEST_FIELD), found.start());
              return field.find() && Secrets.isSecretName(field.group(1)) ? Secrets.HIDDEN : "$0";
            });
  }
}
