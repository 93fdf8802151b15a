package waybill.base.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.net.URLEncoder;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The values that must not reach a log, the history, an alert or a page. */
public final class Secrets {
  public static final String HIDDEN = "***";

  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(?is).*+(?<=password|passwd|secret|token|credentials?|authorization|auth|cookie|signature"
              + "|header.value|key(?<!idempotency.key)|sig(?<![a-z]sig))");

  /** The same few headers and fields come with every call, and the pattern is slow. */
  private static final Map<String, Boolean> SECRET_NAMES = new ConcurrentHashMap<>();

  private static final int MOST_NAMES = 1000;
  private static final Pattern QUERY_VALUE = Pattern.compile("([?&])([\\w.-]{1,60})=([^&\\s\"]+)");
  private static final int SHORTEST = 4; // hiding every "a" would make a text unreadable
  private static final int RECENT_TOKENS = 64;

  /** A shorter secret may be a word or a number that someone has used in its ordinary sense. */
  private static final int UNMISTAKABLE = 16;

  /** A shorter one may even be a part of a word. */
  private static final int WHOLE_WORD = 8;

  private final Set<String> sent = ConcurrentHashMap.newKeySet();
  private final Set<String> lasting = new HashSet<>();
  private final Deque<String> tokens = new ArrayDeque<>();
  private volatile List<String> longestFirst = List.of();

  Secrets() {}

  /** Whether a setting, header or parameter of that name holds a secret. */
  public static boolean isSecretName(String name) {
    Boolean known = SECRET_NAMES.get(name);
    if (known != null) {
      return known;
    }
    boolean secret = SECRET_NAME.matcher(name).matches();
    if (name.length() <= 100 && SECRET_NAMES.size() < MOST_NAMES) {
      SECRET_NAMES.put(name, secret);
    }
    return secret;
  }

  /**
   * Adds a secret that routes send to services, in the spellings that JSON and URLs give it too.
   */
  public synchronized void add(String secret) {
    sent.addAll(spellings(secret));
    addUnsent(secret);
  }

  /** Adds a secret that no service can echo, such as the admin's password. */
  synchronized void addUnsent(String secret) {
    if (lasting.addAll(spellings(secret))) {
      sort();
    }
  }

  private static List<String> spellings(String secret) {
    return List.of(
        secret,
        new String(JsonStringEncoder.getInstance().quoteAsString(secret)),
        URLEncoder.encode(secret, UTF_8),
        URLEncoder.encode(secret, UTF_8).replace("+", "%20"),
        URLEncoder.encode(secret, ISO_8859_1).replace("+", "%20"));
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

  /**
   * For Waybill's own messages: the text without any secret, or URL parameter that is named like
   * one.
   */
  public String hide(String text) {
    return hideParameters(hideWhere(text, secret -> true), pair -> false);
  }

  /**
   * For a run's data: the text without the secrets that can be in it, apart from short ones that
   * are innocent.
   */
  public String hideSent(String text, Predicate<String> innocent) {
    return hideWhere(
        text,
        secret ->
            secret.length() >= UNMISTAKABLE
                || ((sent.contains(secret) || !isLasting(secret)) && !innocent.test(secret)));
  }

  private synchronized boolean isLasting(String secret) {
    return lasting.contains(secret);
  }

  private String hideWhere(String text, Predicate<String> wanted) {
    String hidden = text;
    for (String secret : longestFirst) {
      if (secret.length() <= hidden.length() && hidden.contains(secret) && wanted.test(secret)) {
        hidden =
            secret.length() >= WHOLE_WORD
                ? hidden.replace(secret, HIDDEN)
                : hidden.replaceAll(
                    "(?<![\\p{L}\\p{N}])" + Pattern.quote(secret) + "(?![\\p{L}\\p{N}])", HIDDEN);
      }
    }
    return hidden;
  }

  /**
   * The text without the values of URL parameters that are named like a secret, unless they are
   * innocent.
   */
  public static String hideParameters(String text, Predicate<String> innocent) {
    if (text.indexOf('=') < 0) {
      return text;
    }
    return QUERY_VALUE
        .matcher(text)
        .replaceAll(
            pair ->
                (isSecretName(pair.group(2)) || pair.group(2).equals("code"))
                        && !innocent.test(pair.group(2) + "=" + pair.group(3))
                    ? "$1$2=***"
                    : "$0");
  }

  /** The value of an Authorization header for these credentials, which is hidden from now on. */
  public String basic(String user, String password) {
    String encoded = Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    add(password);
    add(encoded);
    return "Basic " + encoded;
  }
}
