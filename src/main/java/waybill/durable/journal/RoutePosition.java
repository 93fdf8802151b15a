package waybill.durable.journal;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.durable.Hold;

/** The step of a route that an exchange is in, and those around it, up through {@code direct:}. */
public final class RoutePosition {
  private static final String PROPERTY = "WaybillPosition";

  private final @Nullable RoutePosition outer;
  private final RouteGuard.Node node;
  private final ExecutionBranch branch;
  private final @Nullable FanOut fanOut;
  private final AtomicBoolean keyTaken = new AtomicBoolean();
  private volatile boolean entered;

  private RoutePosition(
      @Nullable RoutePosition outer, RouteGuard.Node node, ExecutionBranch branch) {
    this.outer = outer;
    this.node = node;
    this.branch = branch;
    this.fanOut = node.kind().fansOut() ? new FanOut(branch, countVisit(), node.kind()) : null;
  }

  /** Puts the exchange at the top of a route, on a main line of its own. */
  static RoutePosition start(Exchange exchange) {
    RoutePosition top = new RoutePosition(null, RouteGuard.Node.TOP, new ExecutionBranch());
    exchange.setProperty(PROPERTY, top);
    return top;
  }

  public static RoutePosition of(Exchange exchange) {
    RoutePosition position = exchange.getProperty(PROPERTY, RoutePosition.class);
    return position == null ? start(exchange) : position;
  }

  /** Moves the exchange into a step of the route. {@link #leave} must follow. */
  static RoutePosition enter(Exchange exchange, RouteGuard.Node node) {
    RoutePosition outer = of(exchange);
    outer.entered = true;
    RoutePosition inner =
        new RoutePosition(
            outer, node, outer.fanOut == null ? outer.branch : outer.fanOut.branchOf(exchange));
    exchange.setProperty(PROPERTY, inner);
    if (inner.fanOut != null && inner.isInTry()) {
      // An inner doTry clears this property, and without it Camel would redeliver each branch from
      // its top.
      exchange.setProperty(ExchangePropertyKey.TRY_ROUTE_BLOCK, true);
    }
    return inner;
  }

  void leave(Exchange exchange) {
    exchange.setProperty(PROPERTY, outer);
  }

  String path() {
    return outer == null ? "" : outer.path() + "/" + node.name();
  }

  /** Counts that the branch has come here once more, and returns a name for this visit. */
  String countVisit() {
    String path = path();
    return path + " " + branch.visit(path);
  }

  /**
   * A digest that a later attempt gets too, if it reaches this visit through the same routes and
   * answers.
   */
  String placeOf(String visit, String routesDigest, long seen) {
    return Digest.of(routesDigest, visit, branch.indexes(), String.valueOf(seen));
  }

  /** Counts a visit, and gives a digest of it and of the item of each split around it. */
  String countSite() {
    return siteOf(countVisit());
  }

  String siteOf(String visit) {
    return Digest.of(visit, branch.items());
  }

  /** Whether this is inside a loop or a split, which may go on for long. */
  boolean isRepeating() {
    return node.kind().repeats() || (outer != null && outer.isRepeating());
  }

  public ExecutionBranch branch() {
    return branch;
  }

  @Nullable FanOut fanOut() {
    return fanOut;
  }

  /** Whether any step inside this one has begun. */
  boolean wasEntered() {
    return entered;
  }

  /** If this very step of the route has failed, the reply before it may be the reason. */
  void blameLastChange(@Nullable Exception failure) {
    if (failure != null && !entered) {
      branch.lastChange().ifPresent(change -> change.journal().blamed().blame(change, failure));
    }
  }

  /**
   * Halts the attempt if the route is going on past a call that may have arrived, as a handler
   * does. That could make up for a call which has had its effect. Only the call's redelivery may
   * follow.
   */
  boolean haltIfUnsettled(Exchange exchange, Attempt attempt) {
    Optional<ExecutionBranch.FailedCall> call =
        branch.unsettled().filter(failed -> !failed.path().equals(path()));
    call.ifPresent(failed -> attempt.halt(exchange, failed.failure()));
    return call.isPresent();
  }

  /** Whether a doCatch may yet take a failure here. */
  boolean isInTry() {
    return node.kind() == RouteGuard.Kind.TRY || (outer != null && outer.isInTry());
  }

  /**
   * Whether this position is inside an idempotentConsumer on that flow's runs, whose key the
   * hand-off then takes. Throws if the key is taken already, because a second hand-off would be
   * mistaken for a repeat and lost.
   */
  public boolean takeKeyFor(String flow) {
    if (!(flow + RunKeys.SUFFIX).equals(node.repository())) {
      return outer != null && outer.takeKeyFor(flow);
    }
    if (keyTaken.getAndSet(true)) {
      throw new Hold(
          "the route starts durable:"
              + flow
              + " twice under one key. Give each an idempotentConsumer of its own.");
    }
    return true;
  }
}
