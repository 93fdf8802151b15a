package waybill.manual;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.InputFormat;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.Manual;
import waybill.testing.OneDatabase;

/**
 * Holds the editors' schema and the manual against the endpoints' annotations. After a change to
 * those, {@code mvn test -Dtest=EndpointMetadataTest -Dregenerate} writes the schema and the
 * reference page anew.
 */
@OneDatabase
class EndpointMetadataTest {
  private static final List<Endpoint> ENDPOINTS = Endpoint.all();
  private static final Path SCHEMA = Path.of("routes/waybill.schema.json");

  private static void requireContent(Path file, String made) throws IOException {
    if (Boolean.getBoolean("regenerate")) {
      Files.writeString(file, made);
    }
    assertThat(file)
        .as("%s is out of date; see this test's comment", file)
        .usingCharset(UTF_8)
        .hasContent(made);
  }

  private static List<String> complaints(String yaml) throws IOException {
    Schema schema =
        SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7)
            .getSchema(Files.readString(SCHEMA));
    return schema.validate(yaml, InputFormat.YAML).stream().map(Object::toString).toList();
  }

  private static Stream<String> codeInFirstColumn(String table) {
    return table
        .lines()
        .filter(row -> row.startsWith("| `"))
        .flatMap(
            row ->
                Pattern.compile("`(\\w+)").matcher(row.substring(0, row.indexOf(" |"))).results())
        .map(word -> word.group(1));
  }

  @Test
  void theSchemaAndTheReferenceAreMadeFromTheAnnotations() throws IOException {
    /* PatternTableTest holds this table against the code. */
    String refused =
        Files.readString(Path.of("docs/routes.md"))
            .replaceFirst("(?s).*### Refused(.*?)\n\\| `timeout.*", "$1");
    JsonNode schema = RouteSchema.of(ENDPOINTS, codeInFirstColumn(refused).collect(toSet()));
    requireContent(
        SCHEMA,
        new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(schema) + "\n");
    requireContent(Path.of("docs/endpoints.md"), EndpointPage.of(ENDPOINTS));
  }

  @ParameterizedTest
  @CsvSource({"destination, destinations.md, method", "outbox, replies.md, to"})
  void aPageThatExplainsAnEndpointsOptionsHasThemAll(String scheme, String page, String first)
      throws IOException {
    String table =
        Files.readString(Path.of("docs", page))
            .replaceFirst("(?s).*?\n(\\| `" + first + "`.*?)\n\n.*", "$1");
    assertThat(codeInFirstColumn(table))
        .containsExactlyInAnyOrderElementsOf(
            ENDPOINTS.stream()
                .filter(endpoint -> endpoint.scheme().equals(scheme))
                .flatMap(endpoint -> endpoint.options().stream())
                .map(Endpoint.Option::name)
                .toList());
  }

  @Test
  void eachShippedRouteFileNamesTheSchemaAndFitsIt() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("routes"))) {
      assertThat(files.filter(file -> file.toString().endsWith(".camel.yaml")))
          .isNotEmpty()
          .allSatisfy(
              file -> {
                assertThat(Files.readString(file))
                    .startsWith("# yaml-language-server: $schema=" + SCHEMA.getFileName() + "\n");
                assertThat(complaints(Files.readString(file))).as(file.toString()).isEmpty();
              });
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"routes.md", "recipes.md", "microsoft.md", "tutorial.md"})
  void theManualsRoutesFitIt(String page) {
    assertThat(Manual.files(page).entrySet())
        .filteredOn(file -> file.getKey().endsWith(".camel.yaml"))
        .isNotEmpty()
        .allSatisfy(file -> assertThat(complaints(file.getValue())).as(file.getKey()).isEmpty());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      durable:a?api=true | to: 'destination:crm?method=GET'                             | method=GET | methd=GET
      durable:a          | to: {uri: 'destination:crm', parameters: {method: GET}}      | method     | methd
      durable:a          | to: {uri: 'destination:crm', parameters: {method: GET}}      | GET        | FETCH
      durable:a          | to: {uri: 'run:await', parameters: {key: k, for: 3d}}        | 3d         | soon
      durable:a          | to: {uri: 'run:hold', parameters: {cause: why}}              | cause      | key
      durable:a          | to: 'read:json'                                              | json       | jsn
      durable:a?api=true | to: 'durable:b'                                              | api=true   | join=true
      mailbox:imap       | to: 'durable:b'                                              | mailbox    | outbox
      durable:a          | to: 'durable:b'                                              | to:        | wireTap:
      durable:a          | setBody: {jq: .a}                                            | jq         | groovy
      """)
  void aSlipDoesNotFit(String from, String step, String right, String wrong) throws IOException {
    String route = "- from:\n    uri: '" + from + "'\n    steps:\n      - " + step + "\n";
    assertThat(complaints(route)).isEmpty();
    assertThat(complaints(route.replace(right, wrong))).isNotEmpty();
  }
}
