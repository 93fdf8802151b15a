package waybill.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.net.URLEncoder;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The values that must not reach a log, the history, an alert or a page. */
public final class Secrets {
  public static final String HIDDEN = "***";

  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(?is).*+(?<=password|passwd|secret|token|credentials?|authorization|auth|cookie|signature"
              + "|header.value|key(?<!idempotency.key)|sig(?<![a-z]sig))");
  private static final Pattern QUERY_VALUE = Pattern.compile("([?&])([\\w.-]{1,60})=([^&\\s\"]+)");
  private static final int SHORTEST = 4; // hiding every "a" would make a text unreadable
  private static final int RECENT_TOKENS = 64;

  private final Set<String> lasting = new HashSet<>();
  private final Deque<String> tokens = new ArrayDeque<>();
  private volatile List<String> longestFirst = List.of();

  Secrets() {}

  /** Whether a setting, header or parameter of that name holds a secret. */
  public static boolean isSecretName(String name) {
    return SECRET_NAME.matcher(name).matches();
  }

  /** Adds a secret, in the spellings that JSON and URLs give it too. */
  public synchronized void add(String secret) {
    lasting.add(secret);
    lasting.add(new String(JsonStringEncoder.getInstance().quoteAsString(secret)));
    lasting.add(URLEncoder.encode(secret, UTF_8));
    sort();
  }

  /** Adds a short-lived secret. The oldest are forgotten. */
  public synchronized void addToken(String token) {
    if (!tokens.contains(token)) {
      tokens.addFirst(token);
      if (tokens.size() > RECENT_TOKENS) {
        tokens.removeLast();
      }
      sort();
    }
  }

  private void sort() {
    longestFirst =
        Stream.concat(lasting.stream(), tokens.stream())
            .filter(secret -> secret.length() >= SHORTEST)
            .sorted(Comparator.comparing(String::length).reversed())
            .toList();
  }

  /** The text without the known secrets. */
  public String hideKnown(String text) {
    String hidden = text;
    for (String secret : longestFirst) {
      hidden = hidden.replace(secret, HIDDEN);
    }
    return hidden;
  }

  /** The text without the known secrets, and without URL parameters that are named like one. */
  public String hide(String text) {
    String hidden = hideKnown(text);
    if (hidden.indexOf('=') < 0) {
      return hidden;
    }
    return QUERY_VALUE
        .matcher(hidden)
        .replaceAll(
            pair ->
                isSecretName(pair.group(2)) || pair.group(2).equals("code") ? "$1$2=***" : "$0");
  }
}
