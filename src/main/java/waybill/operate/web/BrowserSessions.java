package waybill.operate.web;

import jakarta.inject.Singleton;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.NewCookie;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import waybill.base.Digest;
import waybill.base.RandomTokens;
import waybill.durable.queue.Store;
import waybill.operate.api.ApiServices;
import waybill.operate.auth.BrowserLogin;
import waybill.operate.auth.SignIn;

/**
 * Remembers who uses a browser, by a random cookie that scripts and other sites' forms do not get.
 */
@Singleton
public final class BrowserSessions {
  /** The cookie with the page to return to after a single sign-on. */
  public static final String NEXT = "waybill_next";

  public static final String APPROVER = "approver";

  public static final Duration SESSION = Duration.ofHours(12);

  private final ApiServices api;

  BrowserSessions(ApiServices api) {
    this.api = api;
  }

  public NewCookie remember(BrowserLogin login, Duration life) {
    String token = RandomTokens.next();
    Store store = api.store();
    String digest =
        login.role().equals(APPROVER) ? Digest.of(token) : api.access().sessionDigest(token);
    store.db().change(sql -> login.save(sql, digest, store.now(), life));
    return cookie(
        login.role().equals(APPROVER) ? approverCookie(login.name()) : SignIn.COOKIE, token, life);
  }

  /** The login by which this browser has proved to be that approver's, if it has one. */
  public Optional<BrowserLogin> approver(HttpHeaders headers, String address) {
    Store store = api.store();
    return Optional.ofNullable(headers.getCookies().get(approverCookie(address)))
        .flatMap(
            cookie ->
                store
                    .db()
                    .read(sql -> BrowserLogin.find(sql, Digest.of(cookie.getValue()), store.now())))
        .filter(login -> login.role().equals(APPROVER) && login.name().equalsIgnoreCase(address));
  }

  /** Ends the console's session. */
  public NewCookie forget(HttpHeaders headers) {
    Optional.ofNullable(headers.getCookies().get(SignIn.COOKIE))
        .ifPresent(
            cookie ->
                api.store()
                    .db()
                    .change(
                        sql ->
                            BrowserLogin.end(sql, api.access().sessionDigest(cookie.getValue()))));
    return cookie(SignIn.COOKIE, "", Duration.ZERO);
  }

  public NewCookie cookie(String name, String value, Duration life) {
    return new NewCookie.Builder(name)
        .value(value)
        .path("/")
        .maxAge((int) life.toSeconds())
        .httpOnly(true)
        .secure(String.valueOf(api.publicUrl()).startsWith("https:"))
        .sameSite(NewCookie.SameSite.LAX)
        .build();
  }

  /** Each address has its own cookie, because one person may approve under several addresses. */
  private static String approverCookie(String address) {
    return "waybill_" + Digest.of(address.toLowerCase(Locale.ROOT)).substring(0, 12);
  }
}
