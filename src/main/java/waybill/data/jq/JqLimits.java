package waybill.data.jq;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Clock;
import java.time.Duration;
import java.util.Iterator;
import java.util.Optional;
import net.thisptr.jackson.jq.Expression;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.ComputeBudget;

/** Bounds one evaluation in time, and its values in size. */
final class JqLimits implements AutoCloseable {
  static final int MOST_ITEMS = 1_000_000;
  static final Duration LONGEST_SEARCH = Duration.ofSeconds(10);

  /** Enough for the base64 of the largest mail. */
  private static final int MOST_CHARACTERS = 40_000_000;

  /** For an expression outside a step, which has no attempt to limit it. */
  private static final Duration OUTSIDE_STEPS = Duration.ofSeconds(10);

  private static final int VALUES_BETWEEN_LOOKS = 64;
  private static final int FIELDS_WEIGHED = 32;
  private static final ThreadLocal<JqLimits> CURRENT = new ThreadLocal<>();

  private final Exchange exchange;
  private final Clock clock;
  private @Nullable ComputeBudget budget;
  private int values;

  /** Applies to what this thread evaluates, until it is closed. */
  JqLimits(Exchange exchange, Clock clock) {
    this.exchange = exchange;
    this.clock = clock;
    CURRENT.set(this);
  }

  @Override
  @SuppressWarnings("NullAway") // removing the entry would cost more than a short expression
  public void close() {
    CURRENT.set(null);
  }

  /** The same expression, with each of its results counted and its size checked. */
  static Expression metered(Expression expression) {
    return (scope, in, path, output, needsPath) -> {
      count();
      expression.apply(
          scope,
          in,
          path,
          (value, at) -> {
            count();
            require(value.size(), value instanceof TextNode ? value.asText().length() : 0);
            output.emit(value, at);
          },
          needsPath);
    };
  }

  /** The same expression, for a caller that keeps all its results. */
  static Expression collected(Expression expression) {
    return (scope, in, path, output, needsPath) -> {
      long[] totals = new long[2];
      expression.apply(
          scope,
          in,
          path,
          (value, at) -> {
            totals[1] += charactersIn(value);
            require(++totals[0], (double) totals[1]);
            output.emit(value, at);
          },
          needsPath);
    };
  }

  /**
   * Looks only at a text and at a container's first texts, since a deep look would cost more than
   * making it.
   */
  private static long charactersIn(JsonNode value) {
    long characters = value instanceof TextNode ? value.asText().length() : 0;
    Iterator<JsonNode> fields = value.elements();
    for (int left = FIELDS_WEIGHED; left > 0 && fields.hasNext(); left--) {
      characters += fields.next() instanceof TextNode text ? text.asText().length() : 0;
    }
    return characters;
  }

  static void require(long items, double characters) {
    if (items > MOST_ITEMS) {
      throw BodyInput.stop("it makes more than 1,000,000 items, the limit");
    } else if (characters > MOST_CHARACTERS) {
      throw BodyInput.stop("it makes more than 40,000,000 characters, the limit");
    }
  }

  static void count() {
    JqLimits limits = CURRENT.get();
    if (limits != null && ++limits.values % VALUES_BETWEEN_LOOKS == 0 && !limits.mayGoOn()) {
      throw BodyInput.stop("it computes for too long");
    }
  }

  private boolean mayGoOn() {
    Optional<Attempt> attempt = Attempt.in(exchange);
    if (attempt.isPresent()) {
      return attempt.get().limits().mayRepeat(exchange);
    }
    if (budget == null) {
      budget = new ComputeBudget(clock, OUTSIDE_STEPS);
    }
    return !budget.isSpent();
  }
}
