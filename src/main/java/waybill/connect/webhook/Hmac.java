package waybill.connect.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import waybill.base.settings.Settings;

/** HMAC-SHA256 with one secret. */
public final class Hmac {
  private static final String ALGORITHM = "HmacSHA256";

  private final SecretKeySpec key;

  Hmac(byte[] key) {
    this.key = new SecretKeySpec(key, ALGORITHM);
  }

  /**
   * Reads a Standard Webhooks secret: {@code whsec_} and then, in base64, a key of at least {@code
   * leastBytes} bytes.
   */
  public static Hmac ofStandardSecret(String secret, int leastBytes) {
    byte[] bytes = Base64.getDecoder().decode(secret.replaceFirst("^whsec_", ""));
    return new Hmac(Settings.check(bytes.length >= leastBytes, bytes));
  }

  /** The HMAC of the prefix followed by the body. */
  public byte[] of(String prefix, byte[] body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update(prefix.getBytes(UTF_8));
      return mac.doFinal(body);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
