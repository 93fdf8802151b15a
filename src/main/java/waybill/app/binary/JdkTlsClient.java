package waybill.app.binary;

import com.oracle.svm.core.annotate.Alias;
import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.CipherSuiteFilter;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextOption;
import io.netty.handler.ssl.SslProvider;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;

/**
 * Keeps OpenSSL out of the binary. Quarkus does that itself, but not for this overload, which our
 * newer Netty has added.
 */
@TargetClass(SslContext.class)
final class JdkTlsClient {
  private JdkTlsClient() {}

  @Substitute
  static SslContext newClientContextInternal(
      SslProvider kind,
      Provider provider,
      X509Certificate[] trusted,
      TrustManagerFactory trust,
      X509Certificate[] chain,
      PrivateKey key,
      String keyPassword,
      KeyManagerFactory keys,
      Iterable<String> ciphers,
      CipherSuiteFilter cipherFilter,
      ApplicationProtocolConfig applicationProtocols,
      String[] protocols,
      long sessionCacheSize,
      long sessionTimeout,
      boolean startTls,
      boolean ocsp,
      SecureRandom random,
      String keyStoreType,
      String hostCheck,
      Map.Entry<SslContextOption<?>, Object>[] options)
      throws SSLException {
    return (SslContext)
        (Object)
            new Context(
                provider,
                trusted,
                trust,
                chain,
                key,
                keyPassword,
                keys,
                ciphers,
                cipherFilter,
                applicationProtocols,
                protocols,
                sessionCacheSize,
                sessionTimeout,
                random,
                keyStoreType,
                hostCheck,
                new Resumptions());
  }

  @TargetClass(className = "io.netty.handler.ssl.JdkSslClientContext")
  static final class Context {
    @Alias
    Context(
        Provider provider,
        X509Certificate[] trusted,
        TrustManagerFactory trust,
        X509Certificate[] chain,
        PrivateKey key,
        String keyPassword,
        KeyManagerFactory keys,
        Iterable<String> ciphers,
        CipherSuiteFilter cipherFilter,
        ApplicationProtocolConfig applicationProtocols,
        String[] protocols,
        long sessionCacheSize,
        long sessionTimeout,
        SecureRandom random,
        String keyStoreType,
        String hostCheck,
        Resumptions resumptions)
        throws SSLException {}
  }

  @TargetClass(className = "io.netty.handler.ssl.ResumptionController")
  static final class Resumptions {
    @Alias
    Resumptions() {}
  }
}
