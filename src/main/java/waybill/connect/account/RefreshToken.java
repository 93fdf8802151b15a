package waybill.connect.account;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.durable.db.NamedLease;
import waybill.durable.db.Sql;
import waybill.durable.queue.Store;

/**
 * A refresh token that the provider may replace at each use. The newest one is kept in the database
 * for all nodes, encrypted with a key made from the token in the settings.
 */
final class RefreshToken {
  /** How long a node's claim on the token lasts. Two requests to the token URL take less. */
  private static final Duration LONGEST_RENEWAL = Duration.ofMinutes(1);

  private static final int WAITS = 50;
  private static final int NONCE = 12;

  private final Store store;
  private final String id;
  private final String first;
  private final NamedLease lease;

  /** The token to use next, while it is not yet stored in the database. */
  private @Nullable String unsaved;

  RefreshToken(Store store, String id, String first) {
    this.store = store;
    this.id = id;
    this.first = first;
    this.lease = new NamedLease(store.db(), "refresh-token " + id, LONGEST_RENEWAL);
  }

  /**
   * Claims the refresh token and trades it for a grant. The next {@link #save} stores any new
   * refresh token in that grant.
   */
  synchronized TokenEndpoint.Grant spend(TokenEndpoint endpoint) throws IOException {
    save();
    String current = claim();
    unsaved = current;
    TokenEndpoint.Grant grant = endpoint.ask(current);
    unsaved = grant.refreshToken().isEmpty() ? current : grant.refreshToken();
    return grant;
  }

  /** Stores the unsaved token, and releases the claim so that other nodes may renew it. */
  synchronized void save() {
    if (unsaved != null) {
      String sealed = seal(unsaved);
      store
          .db()
          .change(
              sql -> {
                sql.update("update refresh_token set sealed = ? where id = ?", sealed, id);
                lease.release(sql);
              });
      unsaved = null;
    }
  }

  private String claim() throws IOException {
    for (int waits = 0; waits < WAITS; waits++) {
      Optional<String> sealed = store.db().write(this::claim);
      if (sealed.isPresent()) {
        return unseal(sealed.get());
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
    }
    throw new IOException("another node is renewing the refresh token");
  }

  private Optional<String> claim(Sql sql) {
    if (!lease.take(sql)) {
      return Optional.empty();
    }
    if (!sql.exists("select 1 from refresh_token where id = ?", id)) {
      sql.update("insert into refresh_token values (?, ?)", id, seal(first));
    }
    return sql.first(
        "select sealed from refresh_token where id = ?", row -> row.text("sealed"), id);
  }

  private String seal(String token) {
    byte[] nonce = new byte[NONCE];
    new SecureRandom().nextBytes(nonce);
    return HexFormat.of().formatHex(nonce)
        + HexFormat.of().formatHex(crypt(Cipher.ENCRYPT_MODE, nonce, token.getBytes(UTF_8)));
  }

  private String unseal(String sealed) {
    byte[] bytes = HexFormat.of().parseHex(sealed);
    return new String(
        crypt(
            Cipher.DECRYPT_MODE,
            Arrays.copyOf(bytes, NONCE),
            Arrays.copyOfRange(bytes, NONCE, bytes.length)),
        UTF_8);
  }

  private byte[] crypt(int mode, byte[] nonce, byte[] input) {
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(
          mode,
          new SecretKeySpec(Digest.start().digest(first.getBytes(UTF_8)), "AES"),
          new GCMParameterSpec(128, nonce));
      return cipher.doFinal(input);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
