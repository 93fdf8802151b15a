package waybill.operate.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import jakarta.ws.rs.HttpMethod;
import java.lang.reflect.Method;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import waybill.base.Json;
import waybill.testing.Http;
import waybill.testing.Packaged;

/**
 * Finds every resource in the compiled code, so that a new one is covered without a change here.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DoorsIT {
  @AutoClose private final Packaged world = new Packaged();

  @BeforeAll
  void start() {
    world.start();
  }

  private static List<String> doors() {
    List<String> doors = new ArrayList<>();
    for (var type :
        new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("waybill")) {
      type.tryGetAnnotationOfType(jakarta.ws.rs.Path.class)
          .ifPresent(
              base ->
                  Stream.of(type.reflect().getMethods())
                      .forEach(method -> doors.addAll(door(base.value(), method))));
    }
    return doors;
  }

  private static List<String> door(String base, Method method) {
    String own =
        Optional.ofNullable(method.getAnnotation(jakarta.ws.rs.Path.class))
            .map(path -> "/" + path.value())
            .orElse("");
    return Stream.of(method.getAnnotations())
        .map(annotation -> annotation.annotationType().getAnnotation(HttpMethod.class))
        .filter(Objects::nonNull)
        .map(verb -> verb.value() + " " + (base + own).replace("//", "/").replace(": .+}", "}"))
        .toList();
  }

  @Test
  void everyPageAndResourceRefusesAnAnonymousCaller() {
    Map<Boolean, List<String>> doors =
        doors().stream()
            .collect(
                Collectors.partitioningBy(
                    door -> door.matches("\\w+ /(approve/.*|hooks/.*|login|sso/start)")));

    assertThat(doors.get(true)).hasSize(8);
    assertThat(doors.get(false))
        .hasSizeGreaterThan(30)
        .allSatisfy(
            door -> {
              String type =
                  door.endsWith("approvals/import")
                      ? "multipart/form-data; boundary=b"
                      : "application/x-www-form-urlencoded";
              Http.Got got =
                  world
                      .anonymous()
                      .with("Content-Type", type)
                      .send(door.split(" ")[0], door.split(" ")[1].replaceAll("\\{\\w+}", "1"), "");
              assertThat(got.status() + " " + got.header("Location"))
                  .as(door)
                  .matches("401 null|303 /login\\?.*");
            });
    assertThat(
            Stream.of("/q/health", "/q/health/live", "/q/health/ready")
                .map(path -> world.anonymous().get(path).status()))
        .containsOnly(200);
  }

  @Test
  void theOpenApiDocumentDescribesEveryApiResource() {
    JsonNode paths =
        Json.of(
                new Load(LoadSettings.builder().build())
                    .loadFromString(world.admin().get("/api/openapi.yaml").body()))
            .path("paths");

    assertThat(
            paths
                .propertyStream()
                .flatMap(
                    path ->
                        path.getValue()
                            .propertyStream()
                            .map(
                                verb ->
                                    verb.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey()))
                .filter(door -> !door.startsWith("PARAMETERS")))
        .containsExactlyInAnyOrderElementsOf(
            doors().stream().filter(door -> door.contains(" /api/")).toList());
  }

  @Test
  @Order(Integer.MAX_VALUE) // it shuts the admin out
  void aSessionNeedsItsCsrfTokenDoesNotOpenTheApiAndGuessingIsShutOut() {
    Http form = world.anonymous().with("Content-Type", "application/x-www-form-urlencoded");
    String right =
        "username=admin&next=//other.example&password="
            + URLEncoder.encode(Packaged.ADMIN_PASSWORD, UTF_8);
    Http.Got login = form.post("/login", right);
    Http session = form.with("Cookie", login.header("Set-Cookie").split(";")[0]);

    assertThat(login.header("Location")).endsWith("/console");
    assertThat(login.header("Set-Cookie")).contains("HttpOnly", "SameSite=Lax");
    assertThat(session.get("/console").header("Content-Security-Policy"))
        .startsWith("default-src 'none'")
        .doesNotContain("unsafe");
    assertThat(session.post("/console/flows/lead", "paused=true&csrf=guess").status())
        .isEqualTo(403);
    assertThat(session.post("/api/flows/lead/pause", "").status()).isEqualTo(401);
    IntStream.range(0, 10).forEach(n -> form.post("/login", "username=admin&password=guess" + n));
    assertThat(form.post("/login", right).status()).isEqualTo(429);
    assertThat(world.admin().get("/api/runs").status()).isEqualTo(429);
  }
}
