package waybill.connect.account;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.settings.Settings;

/**
 * An account on an IMAP or SMTP server, or a mailbox that Microsoft Graph serves.
 *
 * @param settings what the names of its settings begin with, such as {@code waybill.imap.}
 * @param protocol {@code imap} or {@code smtp}
 * @param security {@code tls}, {@code starttls} or {@code none}
 * @param username null if the server asks for none
 * @param graph the URL of Graph, if that is used in place of the protocol
 */
public record MailAccount(
    String settings,
    String protocol,
    String host,
    int port,
    String security,
    @Nullable String username,
    String password,
    @Nullable OAuth oauth,
    Duration timeout,
    @Nullable URI graph) {
  private static final String GRAPH = "https://graph.microsoft.com";
  private static final String MICROSOFT_SCOPE = "https://outlook.office365.com/.default";

  public static MailAccount imap(Settings group) {
    if (group.choice("protocol", "imap", "graph").equals("graph")) {
      return byGraph(group, "imap");
    }
    String security = group.choice("security", "tls", "starttls", "none");
    return read(
        group, "imap", security, security.equals("tls") ? 993 : 143, group.required("username"));
  }

  public static MailAccount smtp(Settings group) {
    if (group.choice("protocol", "smtp", "graph").equals("graph")) {
      return byGraph(group, "smtp");
    }
    String security = group.choice("security", "starttls", "tls", "none");
    boolean signsIn = group.optional("password").or(() -> group.optional("client-id")).isPresent();
    String username =
        signsIn ? group.required("username") : group.optional("username").orElse(null);
    return read(group, "smtp", security, security.equals("tls") ? 465 : 587, username);
  }

  private static MailAccount read(
      Settings group, String protocol, String security, int port, @Nullable String username) {
    boolean byRefreshToken = group.optional("refresh-token").isPresent();
    OAuth oauth = OAuth.from(group, byRefreshToken ? null : MICROSOFT_SCOPE).orElse(null);
    if (oauth != null && group.optional("password").isPresent()) {
      group.fault("password", "cannot be used together with " + group.name("client-id"));
    }
    return new MailAccount(
        group.name(""),
        protocol,
        group.required(
            "host",
            "a host name, without a port",
            host -> Settings.check(host.matches("[\\w.-]+|[\\p{XDigit}:]*::[\\p{XDigit}:]*"), host),
            "unset.invalid"),
        group.number("port", port, 1, 65535),
        security,
        username,
        username == null || oauth != null ? "" : group.required("password"),
        oauth,
        group.duration("timeout", Duration.ofSeconds(30)),
        null);
  }

  private static MailAccount byGraph(Settings group, String protocol) {
    URI url =
        group.optional("url").isPresent() ? AddressParser.url(group, "url") : URI.create(GRAPH);
    String origin = url.getScheme() + "://" + url.getRawAuthority();
    Stream.of("token-url", "client-id", "client-secret").forEach(group::required);
    return new MailAccount(
        group.name(""),
        protocol,
        url.getHost(),
        url.getPort(),
        "tls",
        group.required("username"),
        "",
        OAuth.from(group, origin + "/.default").orElse(null),
        group.duration("timeout", Duration.ofSeconds(30)),
        URI.create(origin));
  }

  /** The password, or an access token in its place. */
  public String secret(AccessTokens tokens) throws IOException {
    return oauth == null ? password : tokens.get(oauth);
  }

  /** Discards the access token, if there is one, because it may have caused a failure. */
  public void failed(AccessTokens tokens) {
    if (oauth != null) {
      tokens.refused(oauth);
    }
  }

  /** The account as Jakarta Mail's properties. They set timeouts, which are infinite by default. */
  public Properties properties(NetworkSettings network) {
    Map<String, Object> values = new HashMap<>();
    values.put("host", host);
    values.put("port", port);
    values.put("connectiontimeout", timeout.toMillis());
    values.put("timeout", timeout.toMillis());
    values.put("ssl.enable", security.equals("tls"));
    values.put("ssl.checkserveridentity", true);
    values.put("starttls.enable", security.equals("starttls"));
    values.put("starttls.required", security.equals("starttls"));
    values.put("auth", username != null);
    if (oauth != null) {
      values.put("auth.mechanisms", "XOAUTH2");
    }
    network
        .proxyTo(host, port)
        .ifPresent(
            proxy -> {
              values.put("proxy.host", proxy.host());
              values.put("proxy.port", proxy.port());
              if (!proxy.username().isEmpty()) {
                values.put("proxy.user", proxy.username());
                values.put("proxy.password", proxy.password());
              }
            });
    String prefix = "mail." + protocol + ".";
    Properties properties = new Properties();
    values.forEach((key, value) -> properties.put(prefix + key, value.toString()));
    properties.put(prefix + "socketFactory", new PromptSockets());
    properties.put(prefix + "socketFactory.fallback", "false");
    network
        .trust()
        .ifPresent(
            trust ->
                properties.put(prefix + "ssl.socketFactory", trust.context().getSocketFactory()));
    return properties;
  }

  /**
   * A failure in a person's words. Where the server and the settings disagree about TLS, it names
   * the setting.
   */
  public String explain(Throwable failure) {
    String cause = Causes.describe(failure);
    if (graph != null) {
      return cause.contains("AADSTS7000222")
          ? "the client secret has expired. Make a new one in Microsoft Entra ID, and set "
              + settings
              + "client-secret"
          : cause;
    } else if (cause.contains("Unsupported or unrecognized SSL message")) {
      return "this port does not begin with TLS. Set %1$ssecurity=starttls, or give %1$sport the server's port for TLS"
          .formatted(settings);
    } else if (cause.contains("STARTTLS")) {
      return "the server does not offer STARTTLS. Set %ssecurity=tls, with the server's port for that"
          .formatted(settings);
    }
    boolean silent =
        cause.contains("Read timed out") && !security.equals("tls") && (port == 993 || port == 465);
    return silent
        ? "the server says nothing, and this port usually begins with TLS. Set "
            + settings
            + "security=tls"
        : cause;
  }

  @Override
  public String toString() {
    return graph != null
        ? "Microsoft Graph for " + username
        : protocol.toUpperCase(Locale.ROOT) + " server " + host + ":" + port;
  }
}
