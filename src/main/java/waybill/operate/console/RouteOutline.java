package waybill.operate.console;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A loaded route, as far as a drawing needs it.
 *
 * @param name its input, such as {@code durable:lead}
 * @param calls the endpoints that it uses, those of its {@code direct:} routes included
 * @param next the routes that it hands off to
 * @param fields the fields that it first reads from its input
 */
public record RouteOutline(
    String name,
    List<String> calls,
    List<String> next,
    @Nullable String undo,
    List<String> fields) {
  /** Whether it first reads its input as a file, for which no JSON can stand in. */
  boolean readsFile() {
    return calls.stream()
        .filter(call -> call.startsWith("read:"))
        .limit(1)
        .anyMatch(call -> call.matches("read:(table|xml|attachments)"));
  }
}
