package waybill.durable.patterns;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.support.processor.PredicateValidationException;
import org.apache.camel.util.ObjectHelper;
import waybill.base.Causes;
import waybill.durable.ExpressionFailure;
import waybill.durable.Hold;
import waybill.durable.journal.RouteGuard;

/** Gives a failed expression or {@code validate} the file and the line where it is written. */
public final class FailurePlaces implements RouteGuard.Places {
  private final SourceLines source;

  /** Finding a place reads the route's file, and many runs may fail in the same place. */
  private final Map<List<Object>, String> places = new ConcurrentHashMap<>();

  public FailurePlaces(CamelContext context) {
    this.source = new SourceLines(context);
  }

  @Override
  public Exception place(ProcessorDefinition<?> pattern, Exception failure, boolean isOwn) {
    ExpressionFailure known = ObjectHelper.getException(ExpressionFailure.class, failure);
    if (known != null) {
      return known.isPlaced() ? failure : known.in(placeOf(pattern, known.text()));
    } else if (!isOwn
        || pattern.getShortName().equals("to")
        || pattern.getShortName().equals("throwException")
        || ObjectHelper.getException(Hold.class, failure) != null) {
      return failure;
    }
    boolean isFalse = failure instanceof PredicateValidationException;
    List<String> texts =
        expressionsOf(RouteTreeWriter.treeOf(pattern))
            .filter(node -> isFalse || node.name().equals("simple"))
            .map(RouteNode::text)
            .toList();
    if (texts.isEmpty()) {
      return failure;
    }
    // Camel does not say which of a choice's conditions has failed.
    return ExpressionFailure.in(
        placeOf(pattern, texts.get(0)),
        String.join("` or `", texts),
        isFalse ? "the validation failed" : Causes.describe(failure),
        failure);
  }

  private static Stream<RouteNode> expressionsOf(RouteNode node) {
    return Stream.concat(
        Stream.of(node).filter(own -> !own.text().isBlank()),
        node.children().stream()
            .filter(child -> !child.isPattern() || node.name().matches("setHeaders|setVariables"))
            .flatMap(FailurePlaces::expressionsOf));
  }

  private String placeOf(ProcessorDefinition<?> pattern, String text) {
    return places.computeIfAbsent(
        List.of(pattern, text),
        key -> {
          String firstLine = text.strip().lines().findFirst().orElse("").strip();
          return source.placeOf(RouteTreeWriter.treeOf(pattern), firstLine);
        });
  }
}
