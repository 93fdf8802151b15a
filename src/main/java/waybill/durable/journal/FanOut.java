package waybill.durable.journal;

import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;
import waybill.durable.dispatch.FailurePolicy;

/**
 * One execution of a split or multicast. It hears how each branch ends, whatever the aggregation
 * strategy.
 */
final class FanOut {
  private static final String PROPERTY = "WaybillBranch";

  private record Member(FanOut of, ExecutionBranch branch) {}

  private final ExecutionBranch trunk;
  private final ExecutionBranch joined = new ExecutionBranch();
  private final String name;
  private final RouteGuard.Kind kind;
  private @Nullable Exception failure;

  /** Creates a fan-out. The name differs for each fan-out of the trunk, and for each execution. */
  FanOut(ExecutionBranch trunk, String name, RouteGuard.Kind kind) {
    this.trunk = trunk;
    this.name = name;
    this.kind = kind;
  }

  /** The branch that this copy of the exchange runs. The first call begins it. */
  ExecutionBranch branchOf(Exchange exchange) {
    String property = PROPERTY + name;
    Member known = exchange.getProperty(property, Member.class);
    if (known != null && known.of() == this) {
      return known.branch();
    }
    ExecutionBranch branch =
        kind == RouteGuard.Kind.MULTICAST
            ? trunk.fork(name, name)
            : trunk.fork(
                name + " " + exchange.getProperty(ExchangePropertyKey.SPLIT_INDEX),
                name + " " + ExchangePayloads.digestOfBody(exchange));
    exchange.setProperty(property, new Member(this, branch));
    if (kind != RouteGuard.Kind.MULTICAST) {
      BodyOrigin.replaced(exchange);
    }
    exchange
        .getExchangeExtension()
        .addOnCompletion(
            new SynchronizationAdapter() {
              @Override
              public void onDone(Exchange ended) {
                end(branch, ended);
              }

              @Override
              public boolean allowHandover() {
                return false;
              }
            });
    return branch;
  }

  private synchronized void end(ExecutionBranch branch, Exchange exchange) {
    joined.join(branch);
    Exception thrown = FailurePolicy.failureOf(exchange);
    if (thrown != null
        && (failure == null || FailurePolicy.weight(thrown) > FailurePolicy.weight(failure))) {
      failure = thrown;
    }
    // Free the branch's data. Nothing will read it, but Camel keeps every branch's exchange until
    // the last has ended.
    if (kind == RouteGuard.Kind.SPLIT_WITHOUT_RESULT) {
      exchange.getMessage().setBody(null);
      exchange.removeVariable("*");
    }
  }

  /** Called when all branches have ended. Gives the gravest failure among them. */
  synchronized @Nullable Exception close(Exchange exchange) {
    exchange.removeProperty(PROPERTY + name);
    trunk.join(joined);
    return failure;
  }
}
