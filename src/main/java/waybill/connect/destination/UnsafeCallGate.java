package waybill.connect.destination;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.camel.Exchange;
import waybill.durable.journal.Attempt;
import waybill.durable.pacing.CallHealth;
import waybill.durable.pacing.Gate;
import waybill.durable.pacing.GateRegistry;
import waybill.durable.queue.Claim;

/**
 * A second gate of a destination, for the calls that are not safe to repeat. Each of them that
 * meets an outage may need a person, so this gate shuts after a few unknown outcomes in a row,
 * whatever the other calls get. A harmless request then has to be answered before the next one is
 * risked.
 */
final class UnsafeCallGate {
  /**
   * Some services fail every HEAD. So this probe is a real call in any case, and so is each one
   * with twice the number of the last.
   */
  private static final int FIRST_BLIND_PROBE = 8;

  private final Gate destination;
  private final GateRegistry gates;
  private final BooleanSupplier harmlessProbe;
  private volatile boolean answered;

  /** A call through the destination's own gate. */
  interface Sending {
    Optional<Reply> send() throws InterruptedException;
  }

  UnsafeCallGate(Gate destination, GateRegistry gates, BooleanSupplier harmlessProbe) {
    this.destination = destination;
    this.gates = gates;
    this.harmlessProbe = harmlessProbe;
  }

  /** Makes the call, or suspends the attempt and gives nothing. */
  Optional<Reply> through(Exchange exchange, Attempt attempt, Sending call)
      throws InterruptedException {
    Gate gate = gates.unsafeGateOf(destination);
    return gate.through(
            exchange,
            attempt,
            () -> {
              if (gate.isDown() && !answered && !isBlind(gate.probes())) {
                answered =
                    destination
                        .through(exchange, attempt, () -> probe(attempt.claim()))
                        .orElse(false);
                if (!answered) {
                  gate.turnAway(exchange, attempt);
                  return Optional.<Reply>empty();
                }
              }
              return call.send();
            })
        .flatMap(reply -> reply);
  }

  private static boolean isBlind(int probe) {
    return probe >= FIRST_BLIND_PROBE && Integer.bitCount(probe) == 1;
  }

  private boolean probe(Claim claim) {
    boolean alive = harmlessProbe.getAsBoolean();
    if (alive) {
      destination.observe(claim, CallHealth.ALIVE, "");
    }
    return alive;
  }

  /**
   * Takes note of a call's outcome: DOWN if it is unknown, and ALIVE if the service has answered.
   */
  void observe(Claim claim, CallHealth health, String cause) {
    answered = false;
    gates.unsafeGateOf(destination).observe(claim, health, cause);
  }
}
