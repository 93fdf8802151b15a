package waybill.connect.account;

import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.entity.DeflateInputStreamFactory;
import org.apache.hc.client5.http.entity.GZIPInputStreamFactory;
import org.apache.hc.client5.http.impl.auth.CredentialsProviderBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClientBuilder;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.impl.routing.DefaultRoutePlanner;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.apache.hc.core5.util.TimeValue;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;

/** The proxy and the trusted certificate authorities of every outgoing connection. */
public final class NetworkSettings {
  private final @Nullable HttpProxy proxy;
  private final @Nullable Trust trust;

  /** Trusts the JVM's certificate authorities and those in {@code ca-file}. */
  public record Trust(TrustManagerFactory managers, SSLContext context) {}

  public NetworkSettings(Settings network, Secrets secrets) {
    proxy = HttpProxy.from(network, secrets).orElse(null);
    trust =
        network
            .parsed(
                "ca-file", "a file of certificates in PEM or DER form", NetworkSettings::trusting)
            .orElse(null);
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

  private static Trust trusting(String file) {
    try (InputStream pem = BOMInputStream.builder().setPath(file).get()) {
      List<Certificate> authorities =
          new ArrayList<>(CertificateFactory.getInstance("X.509").generateCertificates(pem));
      Settings.check(!authorities.isEmpty(), file);
      TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
      managers.init((KeyStore) null);
      authorities.addAll(
          List.of(((X509TrustManager) managers.getTrustManagers()[0]).getAcceptedIssuers()));
      KeyStore all = KeyStore.getInstance("PKCS12");
      all.load(null, null);
      for (Certificate authority : authorities) {
        all.setCertificateEntry("ca" + all.size(), authority);
      }
      managers.init(all);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, managers.getTrustManagers(), null);
      return new Trust(managers, context);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException(e);
    }
  }

  public Optional<HttpProxy> proxyTo(String host, int port) {
    return Optional.ofNullable(proxy).filter(any -> any.leadsTo(host, port));
  }

  /** The authorities to trust. It is empty without {@code ca-file}, and the JVM's then apply. */
  public Optional<Trust> trust() {
    return Optional.ofNullable(trust);
  }

  /** An HTTP client that unpacks replies, and neither retries, redirects nor keeps cookies. */
  public HttpClientBuilder http(Duration connect, Duration silence, int connections) {
    var pool =
        PoolingHttpClientConnectionManagerBuilder.create()
            .useSystemProperties()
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
                    Map.of(
                        "gzip",
                        GZIPInputStreamFactory.getInstance(),
                        "deflate",
                        DeflateInputStreamFactory.getInstance())))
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
