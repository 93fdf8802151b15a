package waybill.app;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.function.Predicate;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/**
 * After {@code -Pnative -Dquarkus.native.sources-only}: what the shipped routes reach by name is
 * registered.
 */
@EnabledIfSystemProperty(named = "quarkus.native.sources-only", matches = "true")
class NativeSourcesIT {
  private static final List<String> OWN =
      List.of(
          "durable",
          "run",
          "mailbox",
          "read",
          "destination",
          "outbox",
          "webhook",
          "approval",
          "invoice");

  private static String metadata() throws IOException {
    StringBuilder all = new StringBuilder();
    try (JarFile jar = new JarFile("target/native-sources/waybill-1.0.0-runner.jar")) {
      for (var entry :
          jar.stream()
              .filter(each -> each.getName().matches("META-INF/native-image/.*\\.json"))
              .toList()) {
        all.append(new String(jar.getInputStream(entry).readAllBytes(), UTF_8));
      }
    }
    return all.toString();
  }

  private static Stream<String> inRoutes(String regex) throws IOException {
    StringBuilder routes = new StringBuilder();
    for (String file : RouteFolder.BUILT_IN) {
      routes.append(Files.readString(Path.of("routes", file)));
    }
    return Pattern.compile(regex).matcher(routes).results().map(match -> match.group(1)).distinct();
  }

  /** The class that Camel's service file names. */
  private static String service(String path) {
    Properties file = new Properties();
    try (InputStream in =
        NativeSourcesIT.class.getResourceAsStream("/META-INF/services/org/apache/camel/" + path)) {
      file.load(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return file.getProperty("class");
  }

  @Test
  void componentsConfigurersLoadersAndNamedClassesAreRegistered() throws IOException {
    List<String> stock =
        inRoutes("(?:to|uri): (?:>-\\s+)?\"?([a-z]+):")
            .filter(scheme -> !OWN.contains(scheme))
            .toList();
    List<String> services =
        new ArrayList<>(
            List.of(
                "routes-loader/xml",
                "routes-loader/yaml",
                "dataformat/jackson",
                "language/simple",
                "language/variable"));
    stock.forEach(
        scheme ->
            services.addAll(
                List.of(
                    "component/" + scheme,
                    "configurer/" + scheme + "-component",
                    "configurer/" + scheme + "-endpoint")));
    List<String> named = inRoutes("((?:java|waybill)\\.[a-z]+\\.[A-Z]\\w+)").toList();

    String metadata = metadata();
    Predicate<String> unregistered = type -> !metadata.contains("\"" + type + "\"");

    assertThat(stock).contains("sql", "direct");
    assertThat(named).contains("waybill.durable.Blip");
    assertThat(
            Stream.concat(services.stream().map(NativeSourcesIT::service), named.stream())
                .filter(unregistered))
        .isEmpty();
    assertThat(
            Stream.of(
                    "org.h2.Driver",
                    "org.postgresql.Driver",
                    "waybill.cli.Commands",
                    "javax.sql.DataSource",
                    "org.springframework.util.LinkedCaseInsensitiveMap")
                .filter(unregistered))
        .isEmpty();
  }

  @Test
  void resourcesCharsetsAndTlsAreIncluded() throws IOException {
    assertThat(
            Stream.of(
                    "routes/",
                    "db/",
                    "openapi",
                    "charset",
                    "thisptr",
                    "templates/approve",
                    "waybill.css")
                .filter(Predicate.not(metadata().replace("\\\\", "").replace("\\", "")::contains)))
        .isEmpty();
    assertThat(Files.readString(Path.of("target/native-sources/native-image.args")))
        .contains("AddAllCharsets", "https");
  }
}
