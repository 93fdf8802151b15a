package waybill.operate.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import waybill.testing.OneDatabase;

@OneDatabase
class FlowDrawingTest {
  private static RouteOutline step(String name, String... next) {
    return new RouteOutline(
        "durable:" + name,
        List.of(),
        Stream.of(next).map(each -> "durable:" + each).toList(),
        null,
        List.of());
  }

  @Test
  void aFlowWhoseFirstStepLiesInACircleIsDrawnOnce() {
    List<ObjectNode> drawings =
        FlowDrawing.all(
            List.of(step("post"), step("ask", "wait"), step("wait", "ask"), step("lead", "post")));
    assertThat(drawings)
        .extracting(drawing -> String.join(" ", drawing.findValuesAsText("name")))
        .containsExactly("ask wait", "lead post");
  }
}
