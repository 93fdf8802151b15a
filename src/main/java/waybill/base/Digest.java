package waybill.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** SHA-256, for keys that must be the same on every attempt and every node. */
public final class Digest {
  /** Looking up the algorithm costs more than digesting a short text. */
  private static final ThreadLocal<MessageDigest> REUSED = ThreadLocal.withInitial(Digest::start);

  private Digest() {}

  public static MessageDigest start() {
    return start("SHA-256");
  }

  /** Gives the MD5 hash in hexadecimal, for services that identify records by it. */
  public static String md5(String text) {
    return HexFormat.of().formatHex(start("MD5").digest(text.getBytes(UTF_8)));
  }

  private static MessageDigest start(String algorithm) {
    try {
      return MessageDigest.getInstance(algorithm);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The first 128 bits, in hexadecimal. */
  public static String finish(MessageDigest digest) {
    return HexFormat.of().formatHex(digest.digest(), 0, 16);
  }

  public static String of(byte[] bytes) {
    MessageDigest digest = REUSED.get();
    digest.update(bytes);
    return finish(digest);
  }

  public static String of(String... parts) {
    return of(String.join("\0", parts).getBytes(UTF_8));
  }

  /** The first 64 bits of a digest. */
  public static long number(String digest) {
    return HexFormat.fromHexDigitsToLong(digest, 0, 16);
  }
}
