package waybill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.NoSuchAlgorithmException;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Clock;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import waybill.base.Json;
import waybill.durable.journal.Call;
import waybill.testing.Receiver.Answer;

/** An OpenID Connect provider at which one chosen user is always signed in. */
public final class IdentityProvider extends Receiver {
  private final KeyPair keys;
  private volatile String issuer = url();
  private volatile Map<String, Object> user = Map.of();

  public IdentityProvider(World world) throws NoSuchAlgorithmException {
    super(Clock.systemUTC());
    keys = KeyPairGenerator.getInstance("RSA").generateKeyPair();
    world.own(this).recover();
    world.set("oidc.url", url(), "oidc.client-id", "waybill", "oidc.client-secret", "oidc-secret");
  }

  /** Has it call itself by another URL that leads to it. */
  public void moveTo(World world, String url) {
    issuer = url;
    world.set("oidc.url", url);
  }

  public void signIn(String email, String... roles) {
    user = Map.of("email", email, "roles", List.of(roles));
  }

  @Override
  public Answer normally(Call call) {
    return switch (call.path()) {
      case "/authorize" ->
          Answer.status(
              302,
              "Location",
              call.form().get("redirect_uri")
                  + (user.isEmpty() ? "?error=access_denied" : "?code=c")
                  + "&state="
                  + call.form().get("state"));
      case "/token" ->
          Http.basicHeader("waybill", "oidc-secret").equals(call.header("Authorization"))
                  && call.form().containsKey("code_verifier")
              ? Answer.json(
                  200,
                  Map.of("access_token", "opaque", "token_type", "Bearer", "id_token", idToken()))
              : Answer.status(401);
      case "/keys" -> {
        byte[] modulus = ((RSAPublicKey) keys.getPublic()).getModulus().toByteArray();
        yield Answer.json(
            200,
            Map.of(
                "keys",
                List.of(Map.of("kty", "RSA", "kid", "1", "e", "AQAB", "n", encode(modulus)))));
      }
      default ->
          Answer.json(
              200,
              Map.of(
                  "issuer",
                  issuer,
                  "authorization_endpoint",
                  issuer + "/authorize",
                  "token_endpoint",
                  issuer + "/token",
                  "jwks_uri",
                  issuer + "/keys"));
    };
  }

  private String idToken() {
    long now = Instant.now().getEpochSecond();
    ObjectNode claims =
        ((ObjectNode) Json.of(user))
            .put("iss", issuer)
            .put("aud", "waybill")
            .put("sub", "user-1")
            .put("iat", now)
            .put("exp", now + 300);
    String signed =
        encode("{\"alg\":\"RS256\",\"kid\":\"1\"}".getBytes(UTF_8))
            + "."
            + encode(claims.toString().getBytes(UTF_8));
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initSign(keys.getPrivate());
      signature.update(signed.getBytes(UTF_8));
      return signed + "." + encode(signature.sign());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
