package waybill.destination;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElseGet;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.time.Clock;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.Processor;
import waybill.content.UrlEncodedForm;
import waybill.durable.Attempt;
import waybill.durable.Blip;
import waybill.durable.Call;
import waybill.durable.GiveUp;
import waybill.durable.Hold;
import waybill.durable.JournaledCall;
import waybill.durable.Payloads;
import waybill.queue.Payload;
import waybill.support.Json;

/**
 * One {@code destination:} endpoint: the message becomes the request, and the reply the message.
 */
record DestinationCall(
    Destination destination, URI base, CallOptions options, ServiceClient client, Clock clock)
    implements Processor {
  private static final Pattern NOT_SENT =
      Pattern.compile("(?i)camel.*|host|connection|content-length|transfer-encoding|breadcrumbid");

  @Override
  public void process(Exchange exchange) throws Exception {
    Attempt attempt = Attempt.of(exchange);
    Request request = request(exchange);
    Optional<Schema5Call> old =
        attempt
            .journal()
            .memo()
            .map(memo -> Schema5Call.of(memo, destination.name(), exchange, request));
    Optional<Reply> answer = old.flatMap(call -> call.reply(request));
    if (answer.isEmpty()) {
      answer =
          once(
              exchange,
              attempt,
              request,
              old.map(call -> call.inherited(attempt.claim())).orElse(Call.Inherited.NOTHING));
    }
    if (answer.isEmpty()) {
      return;
    }
    old.ifPresent(Schema5Call::succeeded);
    LinkTrail.note(exchange, options.url(), request);
    Reply reply = answer.get();
    Message message = exchange.getMessage();
    message.removeHeaders("*"); // no header of this call may leak into the next call
    message.setHeader(Exchange.HTTP_RESPONSE_CODE, reply.status());
    reply.header("Content-Type").ifPresent(type -> message.setHeader(Exchange.CONTENT_TYPE, type));
    message.setBody(reply.body());
    exchange.setProperty("replyHeaders", reply.headers());
    exchange.setProperty("nextLink", Links.next(reply, request.url()).orElse(null));
  }

  private Optional<Reply> once(
      Exchange exchange, Attempt attempt, Request request, Call.Inherited inherited)
      throws Exception {
    String description =
        request.method()
            + " "
            + attempt.redaction().inText(request.url().toString())
            + " at "
            + destination.name();
    Call call = new Call(description, request.digest(), repeat(attempt, request), inherited);
    AtomicReference<Reply> fresh =
        new AtomicReference<>(); // with the headers that the journal leaves out
    return attempt
        .journal()
        .once(
            exchange,
            call,
            entry -> {
              try {
                Optional<Reply> reply =
                    send(exchange, attempt, destination.dialect().keyed(request, entry), entry);
                if (reply.isPresent() && reply.get().body().length > Reply.LARGEST) {
                  entry.needsPerson();
                  throw new Hold(
                      destination.name() + " took the call, but its reply is larger than 2 MB");
                }
                reply.ifPresent(fresh::set);
                return reply.map(Reply::toAnswer);
              } catch (Blip blip) {
                throw options.redeliver() && !client.isRehearsal() ? blip : blip.lasting();
              }
            })
        .map(answer -> requireNonNullElseGet(fresh.get(), () -> Reply.of(answer)));
  }

  private Call.Repeat repeat(Attempt attempt, Request request) {
    if (request.method().equals("GET")) {
      return Call.Repeat.LOOK;
    }
    if (destination.dialect().takesKey(request)) {
      return Call.Repeat.KEYED;
    }
    if (options.repeatable()
        || request.method().equals("PUT")
        || request.method().equals("DELETE")
        || (attempt.seesRunKey() && request.carries(attempt.claim().origin().key()))) {
      return Call.Repeat.IDEMPOTENT;
    }
    return options.redeliver() ? Call.Repeat.NEVER : Call.Repeat.AFTER_LOOK;
  }

  private Optional<Reply> send(
      Exchange exchange, Attempt attempt, Request request, JournaledCall entry)
      throws InterruptedException {
    JobPolling polling = new JobPolling(destination, options, client, clock, attempt, entry);
    Optional<Job> job = entry.job().map(Job::fromJson);
    if (job.isPresent()) {
      return polling.poll(exchange, job.get(), request);
    }
    ServiceClient.Delivery delivery =
        new ServiceClient.Delivery(
            request,
            destination.credentials(),
            request.url().toString(),
            options.errorHeader(),
            entry);
    Optional<Reply> answer = client.call(exchange, attempt, delivery);
    if (answer.isEmpty()) {
      return answer;
    }
    Reply reply = answer.get();
    int status = reply.status();
    if (status == 500 && destination.dialect().newKeyAfter500()) {
      entry.spoilKey();
    }
    Optional<Boolean> retry =
        status >= 400 ? destination.dialect().saysRetry(reply) : Optional.empty();
    if (retry.orElse(false)) {
      throw client.failure(attempt, reply, delivery);
    }
    boolean finalFault = retry.isPresent() && status >= 500 && !options.fail().patterns().isEmpty();
    if (status == 202 && !options.success().names(202) && polling.begin(exchange, request, reply)) {
      return Optional.empty();
    } else if (options.succeeds(status)) {
      return answer;
    } else if (status < 300 && reply.body().length <= Reply.LARGEST) {
      entry.offer(reply.toAnswer());
    }
    if (options.holds(status)) {
      throw new Hold(client.describe(attempt, reply, delivery));
    } else if (options.fail().cover(status) || finalFault) {
      throw new GiveUp(client.describe(attempt, reply, delivery));
    }
    throw client.failure(attempt, reply, delivery);
  }

  private Request request(Exchange exchange) {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.putAll(destination.dialect().headers());
    exchange
        .getMessage()
        .getHeaders()
        .forEach(
            (name, value) -> {
              if (value != null && !NOT_SENT.matcher(name).matches()) {
                String text = value instanceof JsonNode node ? node.asText() : value.toString();
                if (text.chars().anyMatch(c -> Character.isISOControl(c) || c > 0xFF)) {
                  throw new Hold(
                      "the header " + name + " holds a character that HTTP cannot carry");
                }
                headers.put(name, text);
              }
            });
    String type = headers.remove(Exchange.CONTENT_TYPE);
    byte[] body = new byte[0];
    if (options.sendsBody()) {
      Payload payload = Payloads.bodyOf(exchange);
      body = payload.body();
      if (payload.form() == Payload.Form.JSON
          && (UrlEncodedForm.TYPE.equals(type) || destination.dialect().form())) {
        type = UrlEncodedForm.TYPE;
        body = FormBody.of(Json.of(exchange.getMessage().getBody())).getBytes(UTF_8);
      } else if (payload.form() == Payload.Form.JSON && (type == null || !type.contains("json"))) {
        type = payload.contentType();
      }
      if (type != null && body.length > 0) {
        headers.put(Exchange.CONTENT_TYPE, type);
      }
    }
    return new Request(options.method(), options.url().below(base, exchange), headers, body);
  }
}
