package waybill.app;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Modifier;
import java.sql.Connection;
import java.time.Clock;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.testing.OneDatabase;

@OneDatabase
class ArchitectureTest {
  /** Each package may use only those before it. docs/architecture.md has the same order. */
  private static final List<String> ORDER =
      List.of(
          "settings",
          "support",
          "db",
          "queue",
          "history",
          "durable",
          "jq",
          "patterns",
          "pacing",
          "account",
          "table",
          "content",
          "destination",
          "outbox",
          "hook",
          "callback",
          "mailbox",
          "alert",
          "auth",
          "api",
          "web",
          "approval",
          "console",
          "invoice",
          "app",
          "rehearsal",
          "cli",
          "binary");

  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("waybill");

  private static String[] packages(List<String> names) {
    return names.stream().map(name -> "waybill." + name).toArray(String[]::new);
  }

  @Test
  void dependenciesPointOneWay() {
    classes().should().resideInAnyPackage(packages(ORDER)).check(CODE);
    for (int i = 1; i < ORDER.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(ORDER.subList(0, i)))
          .should()
          .dependOnClassesThat()
          .resideInAPackage("waybill." + ORDER.get(i))
          .check(CODE);
    }
  }

  @ParameterizedTest
  @CsvSource({"mailbox, outbox", "destination, content"})
  void aConnectorNeedsNothingOfAnotherKindOfMessage(String connector, String other) {
    noClasses()
        .that()
        .resideInAPackage("waybill." + connector)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("waybill." + other)
        .check(CODE);
  }

  @Test
  void nothingRefersToTheInvoices() {
    noClasses()
        .that()
        .resideOutsideOfPackage("waybill.invoice")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("waybill.invoice")
        .check(CODE);
  }

  @Test
  void theStoreKnowsNothingOfCamelOrQuarkusAndOwnsJdbc() {
    noClasses()
        .that()
        .resideInAnyPackage("waybill.db", "waybill.queue", "waybill.history")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.camel..", "io.quarkus..")
        .check(CODE);
    noClasses()
        .that()
        .resideOutsideOfPackages("waybill.db", "waybill.app", "waybill.binary")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(Connection.class)
        .check(CODE);
  }

  @Test
  void nothingRandomOrOpenIsMadeWhileANativeBinaryIsBuilt() {
    assertThat(
            CODE.stream()
                .flatMap(type -> type.getFields().stream())
                .filter(field -> Modifier.isStatic(field.reflect().getModifiers()))
                .filter(
                    field ->
                        Stream.of(
                                Random.class,
                                AutoCloseable.class,
                                Thread.class,
                                Executor.class,
                                Clock.class)
                            .anyMatch(field.getRawType()::isAssignableTo)))
        .isEmpty();
  }
}
