package waybill.connect.destination;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;
import waybill.base.Backoff;
import waybill.base.Json;
import waybill.durable.TryAgain;
import waybill.durable.db.DatabaseException;
import waybill.durable.journal.ExchangePayloads;

/**
 * The session at a service that a route signs in to. It is kept in memory, and shared by this
 * process's steps.
 */
public final class Login {
  private static final String PROPERTY = "WaybillLogin";
  private static final Pattern HEADER = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");

  /**
   * A refusal that may have another reason ends only a session of this age, so that it cannot cause
   * a flood of logins.
   */
  private static final Duration TRUSTED = Duration.ofMinutes(1);

  /** The pause after a failed login, which keeps the account from being locked. */
  private static final Backoff PAUSE = new Backoff(Duration.ofSeconds(5), Duration.ofMinutes(10));

  private record Session(Map<String, String> headers, Instant since) {}

  private record Failure(String cause, int inARow, Instant at) {}

  private final String name;
  private final String route;
  private final CamelContext context;
  private final OutboundServices outbound;
  private final AtomicReference<@Nullable Session> session = new AtomicReference<>();
  private @Nullable Failure failure;

  Login(String name, String route, CamelContext context, OutboundServices outbound) {
    this.name = name;
    this.route = route;
    this.context = context;
    this.outbound = outbound;
  }

  /** The exchange of the step that waits for this one, if this one is in a login route. */
  static Optional<Exchange> stepOf(Exchange exchange) {
    return Optional.ofNullable(exchange.getProperty(PROPERTY, Exchange.class));
  }

  /**
   * Gives the session's headers, and signs in first if there is none. Gives nothing if the step has
   * to wait at a gate.
   */
  synchronized Optional<Map<String, String>> headers(Exchange step) {
    Session open = session.get();
    Instant now = outbound.clock().instant();
    if (open != null) {
      return Optional.of(open.headers);
    } else if (failure != null
        && Duration.between(failure.at, now).abs().compareTo(PAUSE.after(failure.inARow)) < 0) {
      throw new TryAgain(failure.cause, null, null);
    }
    Exchange login = new DefaultExchange(context);
    login.setProperty(PROPERTY, step);
    login.getMessage().setBody(Json.object());
    try (ProducerTemplate routes = context.createProducerTemplate()) {
      routes.send(route + "?block=false", login);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    DatabaseException outage = login.getException(DatabaseException.class);
    if (outage != null) {
      throw outage;
    } else if (step.isRouteStop()) {
      return Optional.empty();
    }
    Map<String, String> headers =
        login.isFailed() ? Map.of() : headersIn(ExchangePayloads.jsonOf(login));
    if (headers.isEmpty()) {
      failure =
          new Failure(
              "the login to " + name + " has failed: " + whyFailed(login),
              failure == null ? 1 : failure.inARow + 1,
              now);
      throw new TryAgain(failure.cause, null, null);
    }
    // A value may be a scheme with its token, or a list of cookies.
    headers.values().stream()
        .flatMap(
            value ->
                Stream.concat(
                    Stream.of(value),
                    Stream.of(value.split("[\\s;=]+"))
                        .filter(part -> part.length() >= EchoedSecrets.UNMISTAKABLE)))
        .forEach(outbound.secrets()::addToken);
    failure = null;
    session.set(new Session(headers, now));
    return Optional.of(headers);
  }

  /** Other failures may quote the reply, which may hold a secret. */
  private String whyFailed(Exchange login) {
    TryAgain call = login.getException(TryAgain.class);
    return call != null
        ? String.valueOf(call.getMessage())
        : login.isFailed()
            ? "a step of " + route + " cannot use the reply"
            : route + " must end with an object of headers, each with a text";
  }

  private static Map<String, String> headersIn(JsonNode body) {
    boolean usable =
        body.propertyStream()
            .allMatch(
                header ->
                    HEADER.matcher(header.getKey()).matches()
                        && (header.getValue().isTextual() || header.getValue().isNumber())
                        && header.getValue().asText().matches("[ -~]*[!-~] *"));
    return usable
        ? body.propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, header -> header.getValue().asText()))
        : Map.of();
  }

  /**
   * Notes that a call with these headers was refused, surely or only perhaps for its session. Gives
   * whether another session is to be had.
   */
  boolean refused(Map<String, String> sent, boolean surely) {
    Session open = session.get();
    if (open == null || !sent.entrySet().containsAll(open.headers.entrySet())) {
      return true;
    }
    boolean over =
        surely
            || Duration.between(open.since, outbound.clock().instant()).abs().compareTo(TRUSTED)
                >= 0;
    if (over) {
      session.compareAndSet(open, null);
    }
    return over;
  }

  /** Notes a refusal that came as a redirect, or with a good status. */
  void doubt() {
    Optional.ofNullable(session.get()).ifPresent(open -> refused(open.headers, false));
  }

  synchronized void forget() {
    session.set(null);
    failure = null;
  }
}
