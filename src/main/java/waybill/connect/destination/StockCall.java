package waybill.connect.destination;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.MessagingException;
import jakarta.mail.SendFailedException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.apache.camel.AsyncCallback;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.Processor;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.camel.component.http.HttpMethods;
import org.apache.camel.component.http.helper.HttpMethodHelper;
import org.apache.camel.component.sql.SqlConstants;
import org.apache.camel.component.sql.SqlEndpoint;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.camel.processor.SendProcessor;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.apache.camel.util.URISupport;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.eclipse.angus.mail.util.MailConnectException;
import waybill.base.Causes;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.durable.DeclaredEndpoint;
import waybill.durable.Hold;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.BodyOrigin;
import waybill.durable.journal.Call;
import waybill.durable.journal.ExchangePayloads;
import waybill.durable.journal.JournaledCall;
import waybill.durable.journal.RoutePosition;
import waybill.durable.patterns.StockEndpoints;
import waybill.durable.queue.Payload;

/**
 * Puts a step's call through one of Camel's own components, such as {@code http:}, {@code smtp:} or
 * {@code sql:}, into the journal. Waybill knows of no key for it, so a change is never repeated
 * blindly.
 */
public final class StockCall extends DelegateAsyncProcessor {

  private final SendProcessor send;

  private StockCall(SendProcessor send, Processor target) {
    super(target);
    this.send = send;
  }

  /**
   * Wraps the target for the journal if the route's step is such a call, or else gives it as it is.
   */
  public static Processor around(Processor step, Processor target) {
    return step instanceof SendProcessor send
            && !(send.getEndpoint() instanceof DeclaredEndpoint)
            && StockEndpoints.reachesOutside(
                send.getEndpoint().getEndpointUri().replaceFirst("(?s):.*", ""))
        ? new StockCall(send, target)
        : target;
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    if (send.getEndpoint() instanceof HttpEndpoint) {
      keepUriAsText(exchange.getMessage());
    }
    Optional<Attempt> attempt = Attempt.in(exchange);
    if (attempt.isEmpty()) {
      return processor.process(exchange, callback);
    }
    try {
      if (isLook(exchange)) {
        RoutePosition.of(exchange).branch().setLastChange(null);
        processor.process(exchange);
        if (!exchange.isFailed() && !(exchange.getMessage().getBody() instanceof Iterator)) {
          RoutePosition.of(exchange)
              .branch()
              .look(
                  Digest.of(
                      ExchangePayloads.digestOfBody(exchange),
                      ExchangePayloads.digestOfVariables(exchange)));
        }
      } else {
        change(exchange, attempt.get());
      }
    } catch (Exception e) {
      exchange.setException(e);
    }
    HttpOperationFailedException refusal =
        exchange.getException(HttpOperationFailedException.class);
    if (refusal != null && HttpStatuses.refusesSession(refusal.getStatusCode())) {
      attempt.get().journal().forgetReplies();
    }
    callback.done(true);
    return true;
  }

  /** camel-http would put a setting's value in place of each {{name}} in this header. */
  private static void keepUriAsText(Message message) {
    String uri = message.getHeader(Exchange.HTTP_URI, String.class);
    if (uri != null) {
      message.setHeader(Exchange.HTTP_URI, uri.replace("{", "%7B").replace("}", "%7D"));
    }
  }

  private boolean isLook(Exchange exchange) throws URISyntaxException {
    if (send.getEndpoint() instanceof HttpEndpoint http) {
      return send.getVariableSend() == null
          && Set.of("GET", "HEAD").contains(HttpMethodHelper.createMethod(exchange, http).name());
    }
    return send.getEndpoint() instanceof SqlEndpoint sql
        && !sql.isUseMessageBodyForSql()
        && exchange.getMessage().getHeader(SqlConstants.SQL_QUERY) == null
        && StockEndpoints.isQuery(sql.getQuery());
  }

  private void change(Exchange exchange, Attempt attempt) throws Exception {
    Endpoint endpoint = send.getEndpoint();
    if (endpoint instanceof HttpEndpoint http
        && !http.isDeleteWithBody()
        && HttpMethodHelper.createMethod(exchange, http) == HttpMethods.DELETE
        && BodyOrigin.isBuiltHere(exchange)) {
      throw new Hold(
          "Camel's http would drop the body of this DELETE. Add deleteWithBody=true, or set the body to null.");
    }
    ObjectNode headers = headers(exchange, header -> !header.startsWith("CamelRedeliver"));
    // A statement's parameters may be variables.
    String variables =
        endpoint instanceof HttpEndpoint && send.getVariableSend() == null
            ? ""
            : ExchangePayloads.digestOfVariables(exchange);
    String content =
        Digest.of(
            endpoint.getEndpointUri(),
            Json.text(headers),
            ExchangePayloads.digestOfBody(exchange),
            variables);
    String name =
        endpoint instanceof SqlEndpoint sql
            ? "sql:" + sql.getQuery()
            : URISupport.sanitizeUri(endpoint.getEndpointBaseUri());
    Call call =
        new Call(
            Causes.line(attempt.redaction().inText(name)),
            content,
            Call.Repeat.NEVER,
            Call.Inherited.NOTHING);
    AtomicBoolean made = new AtomicBoolean();
    Optional<Call.Answer> answer =
        attempt
            .journal()
            .once(
                exchange,
                call,
                entry -> {
                  made.set(true);
                  return Optional.of(send(exchange, attempt, call, entry));
                });
    if (answer.isPresent() && !made.get()) {
      restore(exchange, answer.get());
    }
  }

  private Call.Answer send(Exchange exchange, Attempt attempt, Call call, JournaledCall entry)
      throws Exception {
    Object before = exchange.getMessage().getBody();
    entry.sending();
    ObjectNode record = Json.object().put("destination", call.description());
    processor.process(exchange);
    Exception failure = exchange.getException();
    attempt.record(
        failure == null
            ? record
            : record.put("error", attempt.redaction().inText(Causes.describe(failure))));
    if (failure != null) {
      if (hadNoEffect(exchange)) {
        entry.hadNoEffect();
      }
      exchange.setException(null);
      throw failure;
    }
    ObjectNode head = Json.object();
    head.set("headers", headers(exchange, name -> true));
    Object result =
        send.getVariableReceive() == null
            ? exchange.getMessage().getBody()
            : exchange.getVariable(send.getVariableReceive());
    if (Objects.equals(result, before) && send.getVariableReceive() == null) {
      return new Call.Answer(head, new byte[0]);
    }
    Payload payload = ExchangePayloads.ofValue(exchange, result);
    return new Call.Answer(head.put("form", payload.form().name()), payload.body());
  }

  private void restore(Exchange exchange, Call.Answer answer) {
    JsonNode head = answer.head();
    head.path("headers")
        .properties()
        .forEach(
            header ->
                exchange.getMessage().setHeader(header.getKey(), Json.plain(header.getValue())));
    if (head.has("form") || answer.body().length > 0) {
      Object result =
          ExchangePayloads.value(
              Payload.Form.valueOf(head.path("form").asText("BYTES")), answer.body());
      if (send.getVariableReceive() == null) {
        exchange.getMessage().setBody(result);
      } else {
        exchange.setVariable(send.getVariableReceive(), result);
      }
    }
  }

  /** Gives the wanted headers whose values are text, lists of texts, numbers, booleans or JSON. */
  private static ObjectNode headers(Exchange exchange, Predicate<String> wanted) {
    ObjectNode headers = Json.object();
    new TreeMap<>(exchange.getMessage().getHeaders())
        .forEach(
            (name, value) -> {
              if ((value instanceof String
                      || value instanceof Number
                      || value instanceof Boolean
                      || value instanceof JsonNode
                      || (value instanceof List<?> list
                          && list.stream().allMatch(String.class::isInstance)))
                  && wanted.test(name)) {
                headers.set(name, Json.of(value));
              }
            });
    return headers;
  }

  /** Whether the other side refused the call, or was never reached. */
  private static boolean hadNoEffect(Exchange exchange) {
    HttpOperationFailedException http = exchange.getException(HttpOperationFailedException.class);
    if (http != null) {
      return !HttpStatuses.leavesDoubt(http.getStatusCode());
    }
    SQLException sql = exchange.getException(SQLException.class);
    if (sql != null) {
      return !String.valueOf(sql.getSQLState())
          // These states mean that the connection broke, so the statement may have been run.
          .matches("08(?!00[14]).*|57P.*");
    }
    if (exchange.getException(SendFailedException.class) != null) {
      return !String.valueOf(exchange.getException()).contains("[EOF]");
    }
    return Stream.of(IOException.class, MessagingException.class)
            .allMatch(type -> exchange.getException(type) == null)
        || exchange.getException(AuthenticationFailedException.class) != null
        || Stream.of(
                ConnectException.class,
                ConnectTimeoutException.class,
                NoRouteToHostException.class,
                UnknownHostException.class,
                SSLHandshakeException.class,
                MailConnectException.class)
            .anyMatch(type -> exchange.getException(type) != null);
  }
}
