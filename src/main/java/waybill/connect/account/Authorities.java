package waybill.connect.account;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Settings;

/**
 * Trusts the JDK's certificate authorities and further ones. They are put together at the first
 * connection, because that takes as long as the rest of the native binary's start-up.
 */
final class Authorities extends X509ExtendedTrustManager {
  /** Where Debian, Red Hat, SUSE and Alpine keep the system's. */
  private static final List<String> BUNDLES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem",
          "/etc/ssl/cert.pem");

  private final List<Certificate> own;
  private @Nullable X509ExtendedTrustManager all;

  private Authorities(List<Certificate> own) {
    this.own = own;
  }

  static NetworkSettings.Trust with(List<Certificate> own) {
    try {
      Authorities authorities = new Authorities(own);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new Authorities[] {authorities}, null);
      return new NetworkSettings.Trust(authorities, context);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * The native binary has the authorities of the JDK that built it, which age. So it also trusts
   * the system's.
   */
  static boolean includeSystem() {
    return System.getProperty("org.graalvm.nativeimage.imagecode") != null;
  }

  static List<Certificate> in(String file) {
    try (InputStream pem = BOMInputStream.builder().setPath(file).get()) {
      List<Certificate> found =
          List.copyOf(
              CertificateFactory.getInstance("X.509")
                  .generateCertificates(new ByteArrayInputStream(pem.readAllBytes())));
      return Settings.check(!found.isEmpty(), found);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException(file + " is not a file of certificates", e);
    }
  }

  private synchronized X509ExtendedTrustManager all() {
    if (all != null) {
      return all;
    }
    try {
      TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
      managers.init((KeyStore) null);
      List<Certificate> authorities = new ArrayList<>(own);
      authorities.addAll(
          List.of(((X509TrustManager) managers.getTrustManagers()[0]).getAcceptedIssuers()));
      Stream.concat(Stream.ofNullable(System.getenv("SSL_CERT_FILE")), BUNDLES.stream())
          .filter(file -> includeSystem() && Files.isRegularFile(Path.of(file)))
          .findFirst()
          .ifPresent(file -> authorities.addAll(in(file)));
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      for (Certificate authority : authorities) {
        store.setCertificateEntry("ca" + store.size(), authority);
      }
      managers.init(store);
      all = (X509ExtendedTrustManager) managers.getTrustManagers()[0];
      return all;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
    all().checkServerTrusted(chain, type);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    all().checkServerTrusted(chain, type, socket);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    all().checkServerTrusted(chain, type, engine);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
    all().checkClientTrusted(chain, type);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket)
      throws CertificateException {
    all().checkClientTrusted(chain, type, socket);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine)
      throws CertificateException {
    all().checkClientTrusted(chain, type, engine);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return all().getAcceptedIssuers();
  }
}
