package waybill.connect.destination;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;
import waybill.connect.account.AccessTokens;
import waybill.connect.account.OAuth;

/** How Waybill signs in to a destination. */
public sealed interface Credentials {

  Map<String, String> headers(AccessTokens tokens) throws IOException;

  default boolean isNone() {
    return equals(Fixed.NONE);
  }

  /**
   * Notes how the destination answered a call that had these headers. Gives whether the call is
   * worth sending again at once, with new ones.
   */
  default boolean renewAfter(int status, Map<String, String> sent, AccessTokens tokens) {
    return false;
  }

  /** Headers that never change: none, Basic, or one that the settings name. */
  record Fixed(Map<String, String> values) implements Credentials {
    static final Credentials NONE = new Fixed(Map.of());

    @Override
    public Map<String, String> headers(AccessTokens tokens) {
      return values;
    }

    @Override
    public String toString() {
      return values.keySet().toString();
    }
  }

  /** An OAuth2 access token. */
  record Bearer(OAuth client) implements Credentials {
    @Override
    public Map<String, String> headers(AccessTokens tokens) throws IOException {
      return Map.of("Authorization", "Bearer " + tokens.get(client));
    }

    @Override
    public boolean renewAfter(int status, Map<String, String> sent, AccessTokens tokens) {
      String token = sent.getOrDefault("Authorization", "").replaceFirst("^Bearer ", "");
      if (status == 401) {
        tokens.refused(client);
      } else if (status < 400) {
        tokens.accepted(client, token);
      }
      return status == 403 && tokens.renewOnce(client, token);
    }
  }

  private static Credentials basic(String user, String password, Secrets secrets) {
    return new Fixed(Map.of("Authorization", secrets.basic(user, password)));
  }

  static Credentials from(Settings group, Secrets secrets) {
    List<Credentials> given = new ArrayList<>();
    OAuth.from(group, null).map(Bearer::new).ifPresent(given::add);
    if (group.optional("username").or(() -> group.optional("password")).isPresent()) {
      given.add(basic(group.required("username"), group.required("password"), secrets));
    }
    if (group.optional("header-name").or(() -> group.optional("header-value")).isPresent()) {
      String value = group.required("header-value");
      secrets.add(value.substring(value.lastIndexOf(' ') + 1));
      given.add(new Fixed(Map.of(group.optional("header-name").orElse("Authorization"), value)));
    }
    group.optional("api-key").ifPresent(secrets::add);
    Optional<String> keyUser = group.optional("key-user");
    group
        .optional("api-key")
        .map(
            key ->
                keyUser.isPresent()
                    ? basic(keyUser.get(), key, secrets)
                    : new Fixed(Map.of("Authorization", "Bearer " + key)))
        .ifPresent(given::add);
    if (given.size() > 1) {
      group.fault(
          "url",
          "has two kinds of credentials: keep one of username, header-value, api-key and client-id");
    }
    return given.isEmpty() ? Fixed.NONE : given.get(0);
  }
}
