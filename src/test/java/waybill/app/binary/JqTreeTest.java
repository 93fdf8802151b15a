package waybill.app.binary;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.quarkus.runtime.annotations.RegisterForReflection;
import org.junit.jupiter.api.Test;
import waybill.testing.OneDatabase;

@OneDatabase
class JqTreeTest {
  @Test
  void theBinaryCanOpenEveryNodeOfTheSyntaxTree() {
    assertThat(JqTree.class.getAnnotation(RegisterForReflection.class).classNames())
        .contains(JqTree.TREE + "FunctionCall")
        .containsAll(
            new ClassFileImporter()
                .importPackages("net.thisptr.jackson.jq.internal.tree").stream()
                    .filter(type -> !type.isInterface())
                    .map(JavaClass::getName)
                    .filter(name -> !name.matches(".*\\$(\\d|Operator|MatchWithPath).*"))
                    .toList());
  }
}
