package waybill.connect.destination;

import java.net.URI;
import java.time.Clock;
import java.util.Arrays;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import waybill.base.Digest;
import waybill.durable.Blip;
import waybill.durable.GiveUp;
import waybill.durable.Hold;
import waybill.durable.TryAgain;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.Call;
import waybill.durable.journal.JournaledCall;
import waybill.durable.queue.Payload;
import waybill.durable.queue.UnknownCall;

/**
 * One {@code destination:} endpoint: the message becomes the request, and the reply the message.
 */
record DestinationCall(
    Destination destination, URI base, CallOptions options, ServiceClient client, Clock clock)
    implements Processor {

  @Override
  public void process(Exchange exchange) throws Exception {
    Request request = new RequestBuilder(destination.dialect(), base, options).of(exchange);
    Optional<Exchange> waiting = Login.stepOf(exchange);
    if (waiting.isPresent()) {
      signIn(exchange, waiting.get(), request);
      return;
    }
    Attempt attempt = Attempt.of(exchange);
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
    reply.writeTo(exchange);
    exchange.setProperty("nextLink", ReplyLinks.next(reply, request.url()).orElse(null));
  }

  /**
   * Makes a call of a login route. It passes the gate as a call of the waiting step, but neither
   * journal nor history gets it.
   */
  private void signIn(Exchange login, Exchange step, Request request) throws InterruptedException {
    Optional<Reply> reply =
        client.call(
            step,
            Attempt.of(step),
            new CallTransport.Delivery(
                request,
                destination.credentials(),
                destination.dialect(),
                request.url().toString(),
                options.errorHeader(),
                null,
                null,
                true));
    if (reply.isEmpty()) {
      login.setRouteStop(true);
      return;
    }
    boolean good = options.succeeds(reply.get().status());
    if (!good || reply.get().isTooLarge() || options.isRefusal(reply.get())) {
      throw new TryAgain(
          destination.name()
              + " answered "
              + reply.get().summary(options.errorHeader())
              + (good ? ", but successWhen is false" : ""),
          null,
          null);
    }
    reply.get().writeTo(login);
  }

  private Optional<Reply> once(
      Exchange exchange, Attempt attempt, Request request, Call.Inherited inherited)
      throws Exception {
    String description =
        UnknownCall.describe(
            request.method(),
            attempt.redaction().inText(request.url().toString()),
            destination.name());
    Optional<String> ownKey = destination.dialect().ownKey(request);
    Call call =
        new Call(
            description,
            request.digest(),
            repeat(attempt, request, ownKey.isPresent()),
            inherited,
            new Call.Terms(
                ownKey.map(Digest::of).orElse(null),
                options.repeatable() && !request.method().equals("GET"),
                !options.redeliver(),
                request.digestApartFromSession(),
                answer -> options.isRefusal(Reply.of(answer))));
    return attempt
        .journal()
        .once(
            exchange,
            call,
            entry -> {
              try {
                Optional<Reply> reply =
                    send(exchange, attempt, destination.dialect().keyed(request, entry), entry);
                if (reply.isPresent() && reply.get().isTooLarge()) {
                  entry.needsPerson();
                  throw new Hold(
                      destination.name()
                          + (request.method().equals("GET")
                              ? " sent a reply that is "
                              : " took the call, but its reply is ")
                          + Reply.TOO_LARGE);
                }
                return reply.map(Reply::toAnswer);
              } catch (Blip blip) {
                throw options.redeliver() ? blip : blip.lasting();
              }
            })
        .map(Reply::of);
  }

  private Call.Repeat repeat(Attempt attempt, Request request, boolean hasOwnKey) {
    if (request.method().equals("GET")) {
      return Call.Repeat.LOOK;
    } else if (destination.dialect().takesKey(request)) {
      return Call.Repeat.KEYED;
    } else if (options.repeatable() || !request.mayDouble()) {
      return Call.Repeat.IDEMPOTENT;
    } else if (hasOwnKey) {
      // A key in the step's stored input cannot change. So the call needs no commit before it,
      // unless a handler must be kept from taking a repeat's failure for that of a call which never
      // arrived.
      Payload input = attempt.claim().payload();
      return input != null
              && !attempt.catchesFailures()
              && Arrays.equals(input.body(), request.body())
          ? Call.Repeat.IDEMPOTENT
          : Call.Repeat.KEYED;
    }
    return options.redeliver() ? Call.Repeat.NEVER : Call.Repeat.AFTER_LOOK;
  }

  private Optional<Reply> send(
      Exchange exchange, Attempt attempt, Request request, JournaledCall entry)
      throws InterruptedException {
    JobPolling polling = new JobPolling(destination, options, client, clock, attempt, entry);
    Optional<RemoteJob> job = entry.job().map(RemoteJob::fromJson);
    if (job.isPresent()) {
      return polling.poll(exchange, job.get(), request);
    }
    CallTransport.Delivery delivery =
        new CallTransport.Delivery(
            request,
            destination.credentials(),
            destination.dialect(),
            request.url().toString(),
            options.errorHeader(),
            entry,
            destination.login(),
            false);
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
      entry.askedAgain();
      throw client.failure(attempt, reply, delivery);
    }
    boolean finalFault = retry.isPresent() && status >= 500 && !options.fail().patterns().isEmpty();
    if (status == 202 && !options.success().names(202) && polling.begin(exchange, request, reply)) {
      return Optional.empty();
    } else if (options.succeeds(status)) {
      requireSuccess(attempt, entry, reply);
      return answer;
    } else if (status < 300 && !reply.isTooLarge()) {
      entry.offer(reply.toAnswer());
    }
    if (status / 100 == 3) { // it may lead to the page that signs in
      doubtSession();
    }
    if (options.holds(status)) {
      throw new Hold(client.describe(attempt, reply, delivery));
    } else if (options.fail().cover(status) || finalFault) {
      throw new GiveUp(client.describe(attempt, reply, delivery));
    }
    throw client.failure(attempt, reply, delivery);
  }

  private void doubtSession() {
    Optional.ofNullable(destination.login()).ifPresent(Login::doubt);
  }

  private void requireSuccess(Attempt attempt, JournaledCall entry, Reply reply) {
    try {
      if (reply.isTooLarge() || !options.isRefusal(reply)) {
        return;
      }
    } catch (RuntimeException unreadable) {
      throw client.failure(
          attempt, reply, "successWhen cannot read the reply. " + client.quote(attempt, reply));
    }
    entry.hadNoEffect();
    doubtSession();
    throw client.failure(attempt, reply, client.quote(attempt, reply));
  }
}
