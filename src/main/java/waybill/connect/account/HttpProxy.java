package waybill.connect.account;

import static java.util.Objects.requireNonNullElse;

import io.smallrye.common.net.CidrAddress;
import io.smallrye.common.net.Inet;
import java.net.InetAddress;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import waybill.base.PercentEncoding;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;

/**
 * An HTTP proxy.
 *
 * @param username empty if the proxy asks for none
 * @param except the entries of {@code no-proxy}
 */
public record HttpProxy(
    String host, int port, String username, String password, List<String> except) {
  private static final Pattern URL =
      Pattern.compile(
          "(?i)(?:http://)?+(?!\\w++://)(?:([^:]*)(?::(.*))?@)?([\\w.-]++|\\[[\\p{XDigit}:]++])(?::(\\d{1,5}))?/?");

  static Optional<HttpProxy> from(Settings network, Secrets secrets) {
    List<String> except =
        Stream.of(
                network.optional("no-proxy").orElse("").toLowerCase(Locale.ROOT).split("[,;\\s]+"))
            .filter(entry -> !entry.isEmpty())
            .toList();
    if (network.optional("proxy-url").filter("none"::equalsIgnoreCase).isPresent()) {
      return Optional.empty();
    }
    Optional<HttpProxy> proxy =
        network.parsed(
            "proxy-url",
            "a URL such as http://proxy.example.com:3128, or none. Its default is HTTPS_PROXY",
            text -> parse(text, except));
    proxy.ifPresent(known -> secrets.add(known.password));
    return proxy;
  }

  private static HttpProxy parse(String text, List<String> except) {
    Matcher url = URL.matcher(text);
    Settings.check(url.matches(), url);
    int port = Integer.parseInt(requireNonNullElse(url.group(4), "80"));
    return new HttpProxy(
        url.group(3),
        Settings.check(port <= 65535, port),
        PercentEncoding.decode(requireNonNullElse(url.group(1), "")),
        PercentEncoding.decode(requireNonNullElse(url.group(2), "")),
        except);
  }

  /** Whether connections to that server go through the proxy. Loopback connections never do. */
  public boolean leadsTo(String server, int serverPort) {
    String name = server.toLowerCase(Locale.ROOT).replaceAll("[\\[\\]]", "");
    InetAddress address = Inet.parseInetAddress(name);
    if (name.equals("localhost") || (address != null && address.isLoopbackAddress())) {
      return false;
    }
    for (String entry : except) {
      String domain = entry.replaceAll("^\\*?\\.|:" + serverPort + "$|[\\[\\]]", "");
      CidrAddress range = entry.contains("/") ? Inet.parseCidrAddress(entry) : null;
      if (entry.equals("*")
          || name.equals(domain)
          || (address == null && name.endsWith("." + domain))
          || (range != null && address != null && range.matches(address))) {
        return false;
      }
    }
    return true;
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
