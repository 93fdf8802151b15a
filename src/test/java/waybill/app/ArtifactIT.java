package waybill.app;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusIntegrationTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.Base64;
import java.util.Map;
import org.junit.jupiter.api.Test;
import waybill.testing.Http;
import waybill.testing.Mails;
import waybill.testing.Packaged;

/**
 * The main job, on the jar or the binary as Quarkus's own harness starts it. The other integration
 * tests start that same artifact themselves, because they kill it.
 */
@QuarkusIntegrationTest
@QuarkusTestResource(value = ArtifactIT.Surroundings.class, restrictToAnnotatedClass = true)
class ArtifactIT {
  @TestHTTPResource URI base;
  private Packaged world;

  @Test
  void aMailInAnyCharsetBecomesARecordThatTheConsoleShows() {
    String body =
        Base64.getEncoder()
            .encodeToString("{'Last':'山田'}".getBytes(Charset.forName("ISO-2022-JP")));
    world.mail.deliver(
        Mails.mail(
            "artifact",
            body,
            "Content-Type: text/plain; charset=iso-2022-jp",
            "Content-Transfer-Encoding: base64"));

    eventually(() -> assertThat(world.flowfinity.values("LastName")).containsExactly("山田"));
    assertThat(
            new Http("http://127.0.0.1:" + base.getPort())
                .basic("admin", "admin")
                .get("/console/runs/1")
                .body())
        .contains("山田");
  }

  /** Gives the artifact its settings. */
  public static final class Surroundings implements QuarkusTestResourceLifecycleManager {
    private final Packaged world = new Packaged();

    @Override
    public Map<String, String> start() {
      world.mail.setPassword("plain");
      world.set(
          "admin.password", "admin", "imap.password", "plain", "flowfinity.password", "plain");
      return world.settings();
    }

    @Override
    public void inject(Object test) {
      ((ArtifactIT) test).world = world;
    }

    @Override
    public void stop() {
      try {
        world.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
