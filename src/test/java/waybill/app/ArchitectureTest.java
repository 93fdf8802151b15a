package waybill.app;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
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
  /** Each package may use only those before it. Its first name is its wing's. */
  private static final List<String> ORDER =
      List.of(
          """
          base.settings base
          durable.db durable.queue durable.history durable.dispatch durable.journal durable durable.patterns durable.pacing
          data.jq data.xml data.table data.text
          connect.account connect.destination connect.graph connect.outbox connect.webhook connect.callback connect.mailbox
          operate.alert operate.auth operate.api operate.web operate.approval operate.console
          invoice
          app app.cases app.cli app.binary"""
              .split("\\s+"));

  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("waybill");

  /** These stand at the top of their wing for the routes' sake, so the packages below use them. */
  private static final DescribedPredicate<JavaClass> NAMED_BY_ROUTES =
      resideInAPackage("waybill.durable").and(assignableTo(RuntimeException.class));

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
          .dependOnClassesThat(
              resideInAPackage("waybill." + ORDER.get(i)).and(not(NAMED_BY_ROUTES)))
          .check(CODE);
    }
  }

  @ParameterizedTest
  @CsvSource({"connect.mailbox, connect.outbox", "connect.destination, data.text"})
  void aConnectorNeedsNothingOfAnotherKindOfMessage(String connector, String other) {
    noClasses()
        .that()
        .resideInAPackage("waybill." + connector)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("waybill." + other)
        .check(CODE);
  }

  @ParameterizedTest
  @CsvSource({
    "base, org.apache.camel.. java.sql..",
    "durable, io.quarkus.. org.apache.hc.. org.apache.camel.component.http.. jakarta.ws.. jakarta.mail..",
    "data, waybill.durable.db java.sql..",
    "connect, io.quarkus.qute.. jakarta.ws.."
  })
  void aWingKnowsNothingOf(String wing, String others) {
    noClasses()
        .that()
        .resideInAPackage("waybill." + wing + "..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(others.split(" "))
        .check(CODE);
  }

  @Test
  void eachTypeHasANameOfItsOwn() {
    assertThat(
            CODE.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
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
        .resideInAnyPackage(
            "waybill.durable.db", "waybill.durable.queue", "waybill.durable.history")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.camel..", "io.quarkus..")
        .check(CODE);
    noClasses()
        .that()
        .resideOutsideOfPackages("waybill.durable.db", "waybill.app", "waybill.app.binary")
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
