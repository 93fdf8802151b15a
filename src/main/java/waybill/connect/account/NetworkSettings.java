package waybill.connect.account;

import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.X509TrustManager;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.entity.DeflateInputStream;
import org.apache.hc.client5.http.entity.InputStreamFactory;
import org.apache.hc.client5.http.impl.auth.CredentialsProviderBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.ManagedHttpClientConnectionFactory;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;

/** The proxy and the trusted certificate authorities of every outgoing connection. */
public final class NetworkSettings {
  private static final int LONGEST_HEADER = 32 << 10;
  private static final int MOST_HEADERS = 200;

  private final @Nullable HttpProxy proxy;
  private final @Nullable Trust trust;

  /** Trusts the JVM's certificate authorities and those in {@code ca-file}. */
  public record Trust(X509TrustManager manager, SSLContext context) {}

  public NetworkSettings(Settings network, Secrets secrets) {
    proxy = HttpProxy.from(network, secrets).orElse(null);
    Trust system = Authorities.includeSystem() ? Authorities.with(List.of()) : null;
    if (system != null) {
      SSLContext.setDefault(system.context()); // for Camel's own components
    }
    trust =
        network
            .parsed(
                "ca-file",
                "a file of certificates in PEM or DER form",
                file -> Authorities.with(Authorities.in(file)))
            .orElse(system);
  }

  /** The settings that the usual environment variables stand for. */
  public static Map<String, String> defaults(Map<String, String> environment) {
    Map<String, String> defaults = new HashMap<>();
    for (String variable : List.of("https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY")) {
      String value = environment.getOrDefault(variable, "").strip();
      if (!value.isEmpty()) {
        defaults.put(
            "waybill.network." + (variable.equalsIgnoreCase("no_proxy") ? "no-proxy" : "proxy-url"),
            value);
      }
    }
    return defaults;
  }

  public Optional<HttpProxy> proxyTo(String host, int port) {
    return Optional.ofNullable(proxy).filter(any -> any.leadsTo(host, port));
  }

  /** The authorities to trust. It is empty if the JVM's apply. */
  public Optional<Trust> trust() {
    return Optional.ofNullable(trust);
  }

  /** An HTTP client that unpacks replies, and neither retries, redirects nor keeps cookies. */
  public HttpClientBuilder http(Duration connect, Duration silence, int connections) {
    var pool =
        PoolingHttpClientConnectionManagerBuilder.create()
            .useSystemProperties()
            .setConnectionFactory(
                ManagedHttpClientConnectionFactory.builder()
                    .http1Config(
                        Http1Config.custom()
                            .setMaxLineLength(LONGEST_HEADER)
                            .setMaxHeaderCount(MOST_HEADERS)
                            .build())
                    .build())
            .setMaxConnTotal(connections)
            .setMaxConnPerRoute(connections)
            .setDefaultConnectionConfig(
                ConnectionConfig.custom()
                    .setConnectTimeout(Timeout.of(connect))
                    .setSocketTimeout(Timeout.of(silence))
                    .setValidateAfterInactivity(TimeValue.ofMilliseconds(500))
                    .build());
    if (trust != null) {
      pool.setTlsSocketStrategy(new DefaultClientTlsStrategy(trust.context()));
    }
    HttpClientBuilder client =
        HttpClients.custom()
            .useSystemProperties()
            .setConnectionManager(pool.build())
            .setDefaultRequestConfig(
                RequestConfig.custom().setProtocolUpgradeEnabled(false).build())
            .setUserAgent("Waybill")
            .setContentDecoderRegistry(
                new LinkedHashMap<>(
                    Map.<String, InputStreamFactory>of(
                        "gzip", GZIPInputStream::new, "deflate", DeflateInputStream::new)))
            .disableAutomaticRetries()
            .disableRedirectHandling()
            .disableCookieManagement()
            .disableAuthCaching();
    return proxy == null
        ? client.setRoutePlanner(new DefaultRoutePlanner(null))
        : through(proxy, client);
  }

  private static HttpClientBuilder through(HttpProxy proxy, HttpClientBuilder client) {
    HttpHost server = new HttpHost(proxy.host(), proxy.port());
    if (!proxy.username().isEmpty()) {
      client.setDefaultCredentialsProvider(
          CredentialsProviderBuilder.create()
              .add(new AuthScope(server), proxy.username(), proxy.password().toCharArray())
              .build());
    }
    return client.setRoutePlanner(
        new DefaultRoutePlanner(null) {
          @Override
          protected @Nullable HttpHost determineProxy(HttpHost target, HttpContext context) {
            int usual = target.getSchemeName().equals("https") ? 443 : 80;
            return proxy.leadsTo(
                    target.getHostName(), target.getPort() < 0 ? usual : target.getPort())
                ? server
                : null;
          }
        });
  }
}
