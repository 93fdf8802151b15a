package waybill.app;

import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import net.thisptr.jackson.jq.Function;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import org.apache.camel.CamelContext;
import org.apache.camel.language.jq.JqFunctions;
import org.apache.camel.language.jq.JqLanguage;
import org.jspecify.annotations.Nullable;
import waybill.account.Addresses;
import waybill.content.CardNumbers;
import waybill.durable.Digest;
import waybill.durable.Json;

/** The jq functions that routes need and Camel lacks. */
final class JqAdditions {
  private JqAdditions() {}

  static void install(CamelContext context) {
    Scope scope = ((JqLanguage) context.resolveLanguage("jq")).getRootScope();
    // Camel's own variable() turns every value into text.
    add(
        scope,
        "variable",
        1,
        (input, texts) -> JqFunctions.EXCHANGE_LOCAL.get().getVariable(texts.get(0)));
    add(scope, "timeIn", 2, (input, texts) -> timeIn(input, texts.get(0), texts.get(1)));
    add(scope, "digest", 0, (input, texts) -> Digest.of(input));
    add(scope, "md5", 0, (input, texts) -> Digest.md5(input));
    add(scope, "trim", 0, (input, texts) -> input.strip());
    add(scope, "isMailAddress", 0, (input, texts) -> Addresses.isMail(input));
    add(scope, "hasCardNumber", 0, (input, texts) -> CardNumbers.anyIn(input));
  }

  private static String timeIn(String time, String zone, String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT)
        .withZone(zone.isEmpty() ? ZoneId.systemDefault() : ZoneId.of(zone))
        .format(Instant.parse(time));
  }

  /** The body gets its input as text, which for anything but a string is its JSON. */
  private static void add(
      Scope root, String name, int arity, BiFunction<String, List<String>, @Nullable Object> body) {
    Function function =
        (scope, arguments, input, path, output, version) -> {
          List<String> texts = new ArrayList<>();
          for (var argument : arguments) {
            argument.apply(scope, input, value -> texts.add(value.asText()));
          }
          if (texts.size() != arity) {
            throw new JsonQueryException(name + " takes one value for each argument");
          }
          String text =
              input.isTextual() || name.equals("variable") ? input.asText() : Json.text(input);
          output.emit(Json.of(body.apply(text, texts)), null);
        };
    root.addFunction(name, arity, function);
  }
}
