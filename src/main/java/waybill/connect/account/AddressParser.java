package waybill.connect.account;

import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import java.io.UnsupportedEncodingException;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import waybill.base.settings.Settings;

/** Web and mail addresses in settings. */
public final class AddressParser {
  private static final URI STAND_IN = URI.create("https://unset.invalid");
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");

  private static final Pattern MAIL =
      Pattern.compile(
          "[\\w!#$%&'*+/=?^`{|}~-]++(\\.[\\w!#$%&'*+/=?^`{|}~-]++)*+@([\\p{L}\\d][\\p{L}\\d-]*+\\.)++\\p{L}[\\p{L}\\d-]++");

  private AddressParser() {}

  /**
   * Reads a URL that credentials may be sent to. It must be https, unless its host is loopback or
   * the group sets {@code allow-http}.
   */
  public static URI url(Settings group, String key) {
    return url(group, key, text -> text);
  }

  /** Reads such a URL after {@code filled} has replaced the placeholders in its text. */
  public static URI url(Settings group, String key, UnaryOperator<String> filled) {
    String expected = "a full URL that starts with https:// and holds no user name";
    URI url = group.required(key, expected, filled.andThen(AddressParser::web), STAND_IN);
    if (!group.flag("allow-http") && !isPrivate(url)) {
      group.fault(key, "must start with https://, unless " + group.name("allow-http") + "=true");
    }
    return url;
  }

  /** Whether nobody on the network can read what is sent to the URL: it is https or loopback. */
  public static boolean isPrivate(URI url) {
    return url.getScheme().equalsIgnoreCase("https") || LOOPBACK.matcher(url.getHost()).matches();
  }

  /** Parses an absolute http or https URL without a user name. */
  public static URI web(String text) {
    URI url = URI.create(URI.create(text.replace(" ", "%20")).toASCIIString());
    return Settings.check(
        url.getScheme() != null
            && url.getScheme().matches("(?i)https?")
            && url.getHost() != null
            && url.getRawUserInfo() == null,
        url);
  }

  /** The URL's scheme, host and port, in lower case and without a default port. */
  public static String origin(URI url) {
    String scheme = url.getScheme().toLowerCase(Locale.ROOT);
    boolean usual = url.getPort() < 0 || url.getPort() == (scheme.equals("https") ? 443 : 80);
    return scheme
        + "://"
        + url.getHost().toLowerCase(Locale.ROOT)
        + (usual ? "" : ":" + url.getPort());
  }

  public static Set<String> origins(Settings group, String key) {
    return group
        .parsed(
            key,
            "origins such as https://example.com, separated by commas",
            text ->
                Settings.listOf(text).stream()
                    .map(AddressParser::web)
                    .map(url -> Settings.check(url.getPath().length() <= 1, origin(url)))
                    .collect(Collectors.toSet()))
        .orElse(Set.of());
  }

  /** Whether the text is one bare address, with a domain that could exist. */
  public static boolean isMail(String text) {
    return text.length() <= 254 && MAIL.matcher(text).matches();
  }

  /** One or more mail addresses, separated by commas or semicolons. */
  public static List<InternetAddress> mail(String text) {
    try {
      List<InternetAddress> addresses =
          List.of(InternetAddress.parse(text.replace(';', ','), true));
      for (InternetAddress address : addresses) {
        address.validate();
        address.setPersonal(address.getPersonal(), "UTF-8");
      }
      if (addresses.isEmpty()) {
        throw new IllegalArgumentException("its recipient is empty");
      }
      return addresses;
    } catch (AddressException | UnsupportedEncodingException e) {
      throw new IllegalArgumentException("'" + text + "' is not a mail address", e);
    }
  }
}
