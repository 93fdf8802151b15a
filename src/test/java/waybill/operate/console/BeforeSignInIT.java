package waybill.operate.console;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import jakarta.ws.rs.POST;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import waybill.testing.Certificates;
import waybill.testing.Http;
import waybill.testing.IdentityProvider;
import waybill.testing.Link;
import waybill.testing.Packaged;
import waybill.testing.Session;
import waybill.testing.Tunnel;

/** What the packaged application does for someone who has not signed in yet. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BeforeSignInIT {
  @AutoClose private final Packaged world = new Packaged();
  private String issuer;

  @BeforeAll
  void start() throws Exception {
    IdentityProvider provider = new IdentityProvider(world);
    issuer = Link.secured(world, provider, "login.test");
    provider.moveTo(world, issuer);
    world.set(
        "network.proxy-url",
        world.own(new Tunnel()).url(),
        "network.ca-file",
        Certificates.pemIn(world.folder));
    world.start();
  }

  @Test
  void noPublicFormTakesAMultipartBody() {
    Http stranger = world.anonymous().with("Content-Type", "multipart/form-data; boundary=b");
    String form = "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\nx\r\n--b--\r\n";

    assertThat(
            Stream.of("/login", "/approve/x", "/console/approvals/import")
                .map(path -> stranger.post(path, form).status()))
        .containsExactly(415, 415, 303);
  }

  @Test
  void signOnFindsItsProviderThroughTheProxyWithAPrivateAuthority() {

    assertThat(world.anonymous().get(SsoResource.PATH).header("Location"))
        .as(world::log)
        .startsWith(issuer + "/authorize");
  }

  /** The paths come from the code, so a form that is added later is tried too. */
  @Test
  void everyFormRefusesAPostWithoutItsToken() {
    List<String> paths =
        new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("waybill")
                .stream()
                .flatMap(type -> type.getMethods().stream())
                .filter(method -> method.isAnnotatedWith(POST.class))
                .map(
                    method ->
                        Stream.of(
                                method.getOwner().tryGetAnnotationOfType(jakarta.ws.rs.Path.class),
                                method.tryGetAnnotationOfType(jakarta.ws.rs.Path.class))
                            .flatMap(Optional::stream)
                            .map(jakarta.ws.rs.Path::value)
                            .collect(joining("/", "/", ""))
                            .replaceAll("/+", "/")
                            .replaceAll("\\{[^}]*}", "1"))
                .filter(path -> path.startsWith("/console"))
                .toList();
    Http signedIn = Session.of(world).pages();
    Http withFile = signedIn.with("Content-Type", "multipart/form-data; boundary=b");
    String file = "--b\r\nContent-Disposition: form-data; name=\"csrf\"\r\n\r\nwrong\r\n--b--\r\n";

    assertThat(paths)
        .hasSizeGreaterThan(10)
        .allSatisfy(
            path ->
                assertThat(
                        List.of(
                            signedIn.post(path, "csrf=wrong").status(),
                            signedIn.post(path, "").status(),
                            withFile.post(path, file).status()))
                    .as(path)
                    .contains(403)
                    .isSubsetOf(403, 415));
  }
}
