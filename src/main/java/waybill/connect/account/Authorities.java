package waybill.connect.account;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Misconfigured;
import waybill.base.settings.Settings;

/** The certificate authorities that outgoing connections trust. */
final class Authorities {
  /** Where Debian, Red Hat, SUSE and Alpine keep the system's. */
  private static final List<String> BUNDLES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem",
          "/etc/ssl/cert.pem");

  private Authorities() {}

  /**
   * The native binary has those of the JDK that built it, which age. So it also trusts the
   * system's, or those in the file that {@code SSL_CERT_FILE} names.
   */
  static Optional<NetworkSettings.Trust> ofSystem() {
    if (System.getProperty("org.graalvm.nativeimage.imagecode") == null) {
      return Optional.empty();
    }
    return Stream.concat(Stream.ofNullable(System.getenv("SSL_CERT_FILE")), BUNDLES.stream())
        .filter(file -> Files.isRegularFile(Path.of(file)) && Files.isReadable(Path.of(file)))
        .findFirst()
        .map(
            file -> {
              try {
                return with(file, null);
              } catch (IllegalArgumentException e) {
                throw new Misconfigured(file + " is not a file of certificates.");
              }
            });
  }

  /** Trusts those in the file, and those of {@code others}, or else of the JDK. */
  static NetworkSettings.Trust with(String file, NetworkSettings.@Nullable Trust others) {
    try (InputStream pem = BOMInputStream.builder().setPath(file).get()) {
      List<Certificate> authorities =
          new ArrayList<>(CertificateFactory.getInstance("X.509").generateCertificates(pem));
      Settings.check(!authorities.isEmpty(), file);
      TrustManagerFactory managers = TrustManagerFactory.getInstance("PKIX");
      managers.init((KeyStore) null);
      TrustManagerFactory known = others == null ? managers : others.managers();
      authorities.addAll(
          List.of(((X509TrustManager) known.getTrustManagers()[0]).getAcceptedIssuers()));
      KeyStore all = KeyStore.getInstance("PKCS12");
      all.load(null, null);
      for (Certificate authority : authorities) {
        all.setCertificateEntry("ca" + all.size(), authority);
      }
      managers.init(all);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, managers.getTrustManagers(), null);
      return new NetworkSettings.Trust(managers, context);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
