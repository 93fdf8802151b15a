package waybill.durable.journal;

import static java.util.Objects.requireNonNullElse;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import org.apache.camel.AsyncCallback;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.model.ExpressionNode;
import org.apache.camel.model.IdempotentConsumerDefinition;
import org.apache.camel.model.MulticastDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.SplitDefinition;
import org.apache.camel.model.ToDefinition;
import org.apache.camel.model.TryDefinition;
import org.apache.camel.model.language.ExpressionDefinition;
import org.apache.camel.processor.idempotent.NoMessageIdException;
import org.apache.camel.reifier.ProcessorReifier;
import org.apache.camel.reifier.TryReifier;
import org.apache.camel.spi.InterceptStrategy;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.DatabaseException;
import waybill.durable.dispatch.FailurePolicy;

/**
 * Stands around every step of one route, so that Camel's patterns keep the promise: a halted
 * attempt runs nothing more, a failed branch fails its split, and nothing that has begun is
 * redelivered.
 */
public final class RouteGuard implements InterceptStrategy {
  /** What the guard tells apart. */
  enum Kind {
    PLAIN,
    MULTICAST,
    SPLIT,
    SPLIT_WITHOUT_RESULT,
    LOOP,
    /** It calls the outside, or is a delay. */
    WAITS,
    TRY,
    REMOVES_PROPERTIES,
    /** It sets the body to a value whose type is known, so a text is not to be read as JSON. */
    SETS_TYPED_BODY;

    boolean repeats() {
      return this == LOOP || this == SPLIT || this == SPLIT_WITHOUT_RESULT;
    }

    boolean fansOut() {
      return this == MULTICAST || this == SPLIT || this == SPLIT_WITHOUT_RESULT;
    }
  }

  /**
   * One step of a route.
   *
   * @param name identifies the step, and stays the same across restarts unless the route is edited
   * @param repository the repository's name, if the step is an idempotentConsumer
   */
  record Node(String name, Kind kind, @Nullable String repository) {
    static final Node TOP = new Node("", Kind.PLAIN, null);
  }

  /** Says where in the routes' files an expression has failed. */
  public interface Places {
    /**
     * Gives the failure with its place, or as it is if no expression has failed.
     *
     * @param isOwn the pattern itself has failed, and none of those inside it
     */
    Exception place(ProcessorDefinition<?> pattern, Exception failure, boolean isOwn);
  }

  private static final Pattern INSIDE = Pattern.compile("(direct|durable|log|read|run|store)\\b");

  /** A Simple expression that only passes a value on. */
  private static final Pattern ONE_VALUE =
      Pattern.compile("\\s*\\$\\{(jq\\(|(variables?|headers?|exchangeProperty)[.\\[])[^{}]*}\\s*");

  // Camel does not pass a doTry to interceptors. Wrapping it in another processor makes Camel pass
  // that one.
  static {
    ProcessorReifier.registerReifier(
        TryDefinition.class,
        (route, definition) ->
            new TryReifier(route, definition) {
              @Override
              public Processor createProcessor() throws Exception {
                DelegateAsyncProcessor around = new DelegateAsyncProcessor(super.createProcessor());
                around.setDisabled(isDisabled(camelContext, definition));
                return around;
              }
            });
  }

  private final String route;
  private final Places places;
  private final BinaryOperator<Processor> calls;
  private int nodes;

  /**
   * @param calls given a step and the processor that runs it, gives the one that also journals its
   *     call
   */
  public RouteGuard(String route, Places places, BinaryOperator<Processor> calls) {
    this.calls = calls;
    this.route = route;
    this.places = places;
  }

  @Override
  public Processor wrapProcessorInInterceptors(
      CamelContext context, NamedNode definition, Processor target, @Nullable Processor next) {

    String repository =
        definition instanceof IdempotentConsumerDefinition block
            ? context
                .resolvePropertyPlaceholders(block.getIdempotentRepository())
                .replaceFirst("^#(bean:)?", "")
            : null;
    Node node = new Node(route + "#" + nodes++, kindOf(definition), repository);
    return new Guarded(
        node,
        definition,
        places,
        new BodyOrigin(route, definition),
        calls.apply(requireNonNullElse(next, target), target));
  }

  private static Kind kindOf(NamedNode definition) {
    if (definition instanceof SplitDefinition split) {
      return split.getAggregationStrategy() == null && split.getStopOnException() == null
          ? Kind.SPLIT_WITHOUT_RESULT
          : Kind.SPLIT;
    }
    if (definition instanceof MulticastDefinition) {
      return Kind.MULTICAST;
    }
    return switch (definition.getShortName()) {
      case "doTry" -> Kind.TRY;
      case "loop" -> Kind.LOOP;
      case "delay" -> Kind.WAITS;
      case "to" ->
          definition instanceof ToDefinition to && INSIDE.matcher(to.getEndpointUri()).lookingAt()
              ? Kind.PLAIN
              : Kind.WAITS;
      case "removeProperties" -> Kind.REMOVES_PROPERTIES;
      case "setBody", "transform" ->
          definition instanceof ExpressionNode sets && isTyped(sets.getExpression())
              ? Kind.SETS_TYPED_BODY
              : Kind.PLAIN;
      default -> Kind.PLAIN;
    };
  }

  /** A constant or a template is text that the route's author may well mean as JSON. */
  private static boolean isTyped(ExpressionDefinition value) {
    return switch (String.valueOf(value.getLanguage())) {
      case "jq", "variable", "header", "exchangeProperty" -> true;
      case "simple" -> ONE_VALUE.matcher(String.valueOf(value.getExpression())).matches();
      default -> false;
    };
  }

  private static final class Guarded extends DelegateAsyncProcessor {
    private final Node node;
    private final NamedNode definition;
    private final BodyOrigin body;
    private final Places places;

    Guarded(Node node, NamedNode definition, Places places, BodyOrigin body, Processor target) {
      super(target);
      this.body = body;
      this.node = node;
      this.definition = definition;
      this.places = places;
    }

    @Override
    public boolean process(Exchange exchange, AsyncCallback callback) {
      Attempt attempt = Attempt.in(exchange).orElse(null);
      if (attempt != null && attempt.stopIfHalted(exchange)) {
        callback.done(true);
        return true;
      }
      RequestPreview preview = attempt == null ? RequestPreview.in(exchange) : null;
      if (preview != null && !preview.runs(definition, exchange)) {
        callback.done(true);
        return true;
      }
      Runnable restore = keepOwnState(exchange, attempt);
      RoutePosition position = RoutePosition.enter(exchange, node);
      if (attempt != null && !mayBegin(exchange, position, attempt)) {
        position.leave(exchange);
        callback.done(true);
        return true;
      }
      Runnable followBody = body.around(exchange, position);

      // The flag may still be set from an earlier failure, as in a doFinally.
      exchange.getExchangeExtension().setRedeliveryExhausted(false);
      AtomicBoolean left = new AtomicBoolean();
      AsyncCallback leave =
          sync -> {
            left.set(true);
            if (attempt != null && node.kind() == Kind.WAITS) {
              attempt.limits().waited();
            }
            restore.run();
            followBody.run();
            position.leave(exchange);
            judge(exchange, position, attempt);
            if (preview != null) {
              preview.takeFailure(exchange);
            }

            callback.done(sync);
          };
      try {
        return processor.process(exchange, leave);
      } catch (RuntimeException | Error e) {
        if (left.get()) {
          throw e;
        }
        // Left to itself, Camel would log an Error and never end the exchange.
        exchange.setException(e);
        leave.done(true);
        return true;
      }
    }

    private boolean mayBegin(Exchange exchange, RoutePosition position, Attempt attempt) {
      return !position.haltIfUnsettled(exchange, attempt)
          && (node.kind() != Kind.WAITS || attempt.limits().mayWait(exchange))
          && (!position.isRepeating() || attempt.limits().mayRepeat(exchange));
    }

    /**
     * Gives an action that restores Waybill's own state after this step: its exchange properties
     * after a removeProperties, or the run's key after an idempotentConsumer.
     */
    private Runnable keepOwnState(Exchange exchange, @Nullable Attempt attempt) {
      if (node.kind() == Kind.REMOVES_PROPERTIES) {
        Map<String, Object> own = new HashMap<>(exchange.getProperties());
        own.keySet().removeIf(name -> !name.startsWith("Waybill"));
        return () -> own.forEach(exchange::setProperty);
      }
      if (node.repository() != null && attempt != null) {
        Object key = exchange.getVariable(ExchangePayloads.RUN_KEY);
        return () -> exchange.setVariable(ExchangePayloads.RUN_KEY, key);
      }
      return () -> {};
    }

    private void judge(Exchange exchange, RoutePosition position, @Nullable Attempt attempt) {
      Exception failure = exchange.getException();
      if (node.repository() != null && failure instanceof NoMessageIdException) {
        exchange.setException(RunKeys.withoutKey(node.repository()));
      } else if (failure != null && definition instanceof ProcessorDefinition<?> pattern) {
        exchange.setException(places.place(pattern, failure, !position.wasEntered()));
      } else if (node.kind() == Kind.SETS_TYPED_BODY) {
        ExchangePayloads.markLiteralText(exchange);
      }
      DatabaseException outage = exchange.getException(DatabaseException.class);
      if (outage != null && attempt != null) {
        // Halt, so that no error handler mistakes a database failure for a fault in the work.
        attempt.halt(exchange, outage);
      }
      boolean halted = attempt != null && attempt.stopIfHalted(exchange);
      if (!halted) {
        position.blameLastChange(FailurePolicy.failureOf(exchange));
      }
      FanOut fanOut = position.fanOut();
      Exception ofBranch = fanOut == null ? null : fanOut.close(exchange);
      if (halted) {
        // Any other exception is a consequence of the halt. Inside a doTry it is dropped, so that
        // no doCatch runs now. A real failure is thrown again when the step next runs.
        exchange.setException(
            position.isInTry() ? null : fanOut == null ? exchange.getException() : ofBranch);
      } else if (ofBranch != null) {
        exchange.setException(ofBranch);
      }
      // A redelivery of anything around this step would repeat the steps before it.
      if (exchange.getException() != null && (halted || position.wasEntered() || outage != null)) {
        exchange.getExchangeExtension().setRedeliveryExhausted(true);
      }
    }
  }
}
