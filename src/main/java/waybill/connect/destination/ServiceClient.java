package waybill.connect.destination;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.camel.Exchange;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.connect.account.ConnectionProbe;
import waybill.connect.destination.CallTransport.Delivery;
import waybill.durable.TryAgain;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.Call;
import waybill.durable.journal.JournaledCall;
import waybill.durable.pacing.CallHealth;
import waybill.durable.pacing.Gate;

/** Calls one HTTP service through its gate, and records each call in the attempt's history. */
final class ServiceClient {
  private final Gate gate;
  private final UnsafeCallGate unsafeCalls;
  private final String base;
  private final CallTransport transport;
  private final OutboundServices outbound;
  private volatile EchoedSecrets echoes = new EchoedSecrets(Map.of());

  ServiceClient(Gate gate, String base, CallTransport transport, OutboundServices outbound) {
    this.base = base;
    this.gate = gate;
    this.unsafeCalls = new UnsafeCallGate(gate, outbound.gates(), this::answersHead);
    this.transport = transport;
    this.outbound = outbound;
  }

  /**
   * Makes the call, or suspends the attempt and gives nothing if the gate is shut. Throws {@link
   * TryAgain} when there was no reply, or the service asked for a pause.
   */
  Optional<Reply> call(Exchange exchange, Attempt attempt, Delivery call)
      throws InterruptedException {
    return isUnsafe(call)
        ? unsafeCalls.through(exchange, attempt, () -> signedIn(exchange, attempt, call))
        : signedIn(exchange, attempt, call);
  }

  private Optional<Reply> signedIn(Exchange exchange, Attempt attempt, Delivery call)
      throws InterruptedException {
    for (boolean renewed = false; ; renewed = true) {
      Login login = call.login();
      Optional<Map<String, String>> session =
          login == null ? Optional.of(Map.of()) : login.headers(exchange);
      if (session.isEmpty()) {
        return Optional.empty();
      }
      Map<String, String> credentials = with(credentials(attempt, call), session.get());
      Optional<Reply> reply =
          gate.through(exchange, attempt, () -> send(attempt, call, credentials));
      if (reply.isEmpty() || !renewAfter(reply.get().status(), call, credentials) || renewed) {
        return reply;
      }
    }
  }

  private static Map<String, String> with(
      Map<String, String> credentials, Map<String, String> session) {
    if (session.isEmpty()) {
      return credentials;
    }
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(credentials);
    all.putAll(session);
    return all;
  }

  /** Whether the call is worth sending again at once, with another token or session. */
  private boolean renewAfter(int status, Delivery call, Map<String, String> sent) {
    boolean otherToken = call.credentials().renewAfter(status, sent, outbound.tokens());
    Login login = call.login();
    return (login != null
            && HttpStatuses.refusesSession(status)
            && login.refused(sent, status == 401))
        || otherToken;
  }

  private Map<String, String> credentials(Attempt attempt, Delivery call) {
    try {
      return transport.signIn(call);
    } catch (IOException e) {
      throw gate.failure(
          attempt.claim(), CallHealth.DOUBTFUL, gate.name() + " has " + e.getMessage());
    }
  }

  /** Whether the service itself answers a HEAD of its URL, be it only with a refusal. */
  private boolean answersHead() {
    try {
      int status = transport.head(URI.create(base), Map.of());
      return status < 500 || status == 501;
    } catch (IOException silent) {
      return false;
    }
  }

  /** Whether the service answers and takes the credentials, by a request that changes nothing. */
  String probe(Destination destination, boolean isCalledItself) throws IOException {
    int status =
        transport.head(destination.url(), destination.credentials().headers(outbound.tokens()));
    if (destination.login() != null && status >= 300 && status < 500) {
      throw new ConnectionProbe.Unsure(
          "it answers " + status + " without a session, and a check does not run its login route");
    }
    if (status == 401 || status == 403) {
      throw new IOException("it answers " + status + ", so it refuses the credentials");
    }
    if ((status == 404 || status == 410) && isCalledItself) {
      throw new IOException("it answers " + status + ", so there is nothing at its URL");
    } else if (status == 404 || status == 410 || status == 500) {
      throw new ConnectionProbe.Unsure(
          "it answers "
              + status
              + " to a HEAD of its URL, which shows neither that the routes' calls nor that the credentials are right");
    }
    if (status > 501 || (status >= 300 && status < 400)) {
      throw new IOException(
          "it answers " + status + (status < 400 ? ", a redirect, which is not followed" : ""));
    }
    return "reached; HEAD gives " + status;
  }

  private Reply send(Attempt attempt, Delivery call, Map<String, String> credentials) {
    Request request = call.request().with(credentials);
    CallLog log = new CallLog(attempt.redaction());
    ObjectNode record =
        call.signsIn()
            ? Json.object().put("destination", "Signing in to " + gate.name())
            : log.request(gate.name(), request, credentials.keySet(), call.shownUrl());
    Optional<JournaledCall> entry = Optional.ofNullable(call.entry());
    entry.ifPresent(JournaledCall::sending);
    Reply reply;
    try {
      reply = echoes(credentials).removeFrom(transport.send(attempt, call, request));
    } catch (IOException e) {
      boolean sent = !(e instanceof HttpTransport.NotSent);
      String cause =
          outbound.secrets().hide(gate.name() + " did not answer: " + Causes.describe(e));
      attempt.record(record.put("error", cause));
      entry.filter(any -> !sent).ifPresent(JournaledCall::hadNoEffect);
      noteIfUnclear(attempt, request, sent && !call.signsIn());
      CallHealth health = sent ? CallHealth.DOUBTFUL : CallHealth.DOWN;
      gate.observe(attempt.claim(), health, cause);
      if (sent && isUnsafe(call)) {
        unsafeCalls.observe(attempt.claim(), CallHealth.DOWN, cause);
      }
      throw gate.failure(attempt.claim(), health, cause);
    }
    int status = reply.status();
    boolean doubt = call.dialect().leavesDoubt(status);
    if (!doubt) {
      entry.ifPresent(JournaledCall::hadNoEffect);
    } else if (status >= 500) {
      entry.ifPresent(JournaledCall::failedInside);
    }
    if (HttpStatuses.refusesSession(status)) {
      entry.ifPresent(JournaledCall::sessionRefused);
    }
    noteIfUnclear(attempt, request, doubt && status >= 500 && !call.signsIn());
    if (!call.signsIn()) {
      log.reply(record, reply);
    }
    attempt.record(record);
    pace(attempt, call, reply, doubt && status >= 300);
    return reply;
  }

  private EchoedSecrets echoes(Map<String, String> credentials) {
    EchoedSecrets known = echoes;
    if (!known.areOf(credentials)) {
      known = new EchoedSecrets(credentials);
      echoes = known;
    }
    return known;
  }

  /** Tells the gates what the reply says of the service. Throws if that asks for a pause. */
  private void pace(Attempt attempt, Delivery call, Reply reply, boolean unknownOutcome) {
    CallHealth health = CallHealth.of(reply.status());
    if (isUnsafe(call) && unknownOutcome) {
      unsafeCalls.observe(attempt.claim(), CallHealth.DOWN, describe(attempt, reply, call));
    } else if (isUnsafe(call) && health == CallHealth.ALIVE) {
      unsafeCalls.observe(attempt.claim(), health, "");
    }
    Optional<Instant> pause = health == CallHealth.ALIVE ? Optional.empty() : askedFor(reply);
    if (pause.isPresent()) {
      gate.pause(pause.get());
      if (reply.status() == 401) {
        call.credentials().renewAfter(401, Map.of(), outbound.tokens());
      }
      throw new TryAgain(describe(attempt, reply, call), null, pause.get());
    }
    gate.observe(
        attempt.claim(), health, health == CallHealth.ALIVE ? "" : describe(attempt, reply, call));
  }

  private Optional<Instant> askedFor(Reply reply) {
    Instant now = outbound.clock().instant();
    return RetryAfter.of(reply, now).map(now::plus);
  }

  private static boolean isUnsafe(Delivery call) {
    return call.entry() != null && call.entry().repeat() == Call.Repeat.NEVER;
  }

  private void noteIfUnclear(Attempt attempt, Request request, boolean mayHaveArrived) {
    if (mayHaveArrived && !request.method().equals("GET")) {
      attempt.unclear(outbound.clock().instant());
    }
  }

  /** What to throw for a reply that is no success. */
  TryAgain failure(Attempt attempt, Reply reply, Delivery call) {
    return failure(attempt, reply, describe(attempt, reply, call));
  }

  TryAgain failure(Attempt attempt, Reply reply, String cause) {
    CallHealth health = CallHealth.of(reply.status());
    if (health == CallHealth.ALIVE) {
      return new TryAgain(cause, null, askedFor(reply).orElse(null));
    }
    return reply.status() >= 500 || reply.status() == 408
        ? gate.failure(attempt.claim(), health, cause)
        : new TryAgain(cause, gate.upSignal(), null);
  }

  /** The reply's status with the beginning of its body. */
  String quote(Attempt attempt, Reply reply) {
    return Causes.line(
        gate.name()
            + " answered "
            + reply.status()
            + ": "
            + attempt.redaction().inBody(reply.text()));
  }

  String describe(Attempt attempt, Reply reply, Delivery call) {
    String text = gate.name() + " answered " + reply.summary(call.errorHeader());
    return Causes.line(attempt.redaction().inText(text));
  }
}
