package waybill.testing;

import io.quarkus.oidc.client.OidcClient;
import io.quarkus.oidc.client.OidcClients;
import io.quarkus.oidc.client.Tokens;
import io.smallrye.mutiny.Uni;
import java.lang.reflect.Proxy;

/**
 * Outside Quarkus there is no OIDC client, so these give one token. Packaged tests use the real
 * one.
 */
final class FixedTokens {
  private FixedTokens() {}

  static OidcClients clients() {
    Tokens tokens =
        new Tokens("graph-token", Long.MAX_VALUE / 2000, null, null, null, null, "test");
    return giving(OidcClients.class, giving(OidcClient.class, tokens));
  }

  private static <T> T giving(Class<T> type, Object item) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> Uni.createFrom().item(item)));
  }
}
