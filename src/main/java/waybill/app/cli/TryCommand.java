package waybill.app.cli;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.camel.AsyncCallback;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.jspecify.annotations.Nullable;
import waybill.app.SiteLoader;
import waybill.app.cases.StagePlan;
import waybill.app.cases.TimeStepper;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;
import waybill.connect.destination.CallText;
import waybill.connect.destination.CallTransport;
import waybill.durable.Blip;
import waybill.durable.Hold;
import waybill.durable.db.Database;
import waybill.durable.history.History;
import waybill.durable.queue.Store;
import waybill.operate.api.FlowStarts;

/**
 * Passes one mail or request through the routes, on a database in memory, and prints each call and
 * mail.
 */
final class TryCommand {
  /** Delays and rate limits of up to this length are passed over. */
  private static final Duration FORESIGHT = Duration.ofHours(1);

  private final Settings settings;
  private final PrintStream out;
  private final boolean send;
  private final Map<String, String> mailTexts = new ConcurrentHashMap<>();
  private final AtomicReference<CallTransport.@Nullable Delivery> firstCall =
      new AtomicReference<>();
  private volatile boolean madeUpReplies;

  TryCommand(Settings settings, PrintStream out, boolean send) {
    this.settings = settings;
    this.out = out;
    this.send = send;
  }

  /**
   * Starts every flow with the site's settings. Only those that a real call needs must be right.
   */
  TimeStepper start(SiteLoader installation) {
    return new StagePlan(
            settings,
            Instant.now(),
            (name, base, network) -> new TrialTransport(network, call -> isReal(name, call)),
            (attempt, letter, message) -> {
              mailTexts.put(message.getMessageID(), letter.text());
              return Optional.empty();
            })
        .start(
            installation,
            List.of(),
            routes -> {
              List<String> reached =
                  Stream.concat(Stream.of("network"), routes.names("destination").stream())
                      .filter(group -> send && settings.group(group).anySet())
                      .toList();
              settings.mindOnly(
                  name ->
                      reached.stream()
                          .anyMatch(group -> name.startsWith("waybill." + group + ".")));
              routes
                  .on()
                  .forEach(
                      route ->
                          route.definition().addInterceptStrategy(TryCommand::withoutRedelivery));
            });
  }

  private boolean isReal(String destination, CallTransport.Delivery call) {
    firstCall.compareAndSet(null, call);
    boolean real = send && call.equals(firstCall.get());
    if (real && !settings.group(destination).anySet()) {
      throw new Hold("nothing was sent, because waybill." + destination + ".url is not set");
    } else if (!real) {
      madeUpReplies = true;
    }
    return real;
  }

  /** A made-up reply to the redelivery would hide that the real call has failed. */
  private static Processor withoutRedelivery(
      CamelContext context, NamedNode definition, Processor target, @Nullable Processor next) {
    return new DelegateAsyncProcessor(target) {
      @Override
      public boolean process(Exchange exchange, AsyncCallback callback) {
        return processor.process(
            exchange,
            sync -> {
              if (exchange.getException(Blip.class) != null) {
                exchange.getExchangeExtension().setRedeliveryExhausted(true);
              }
              callback.done(sync);
            });
      }
    };
  }

  /**
   * Without a flow, the input is a mail. Returns whether it was taken, and whether a real call
   * succeeded.
   */
  boolean run(TimeStepper stage, @Nullable String flow, byte[] input) {
    if (flow != null) {
      Database.await(
          new FlowStarts(stage.waybill().api())
              .start(flow, "try", Digest.of(input), input, "application/json", Optional.empty()));
    } else if (!stage.waybill().mailboxes().rehearse(input)) {
      out.println("No route takes this mail: its subject does not match.");
      return false;
    }
    stage.settle();
    // A failed call must not be tried again here, where a stand-in would answer it.
    stage.pass(
        FORESIGHT,
        List.of(),
        () ->
            stage.runs().stream()
                .noneMatch(run -> run.state().equals("pending") && run.cause() != null));
    if (stage.runs().isEmpty()) {
      out.println(
          "This mail is ignored: it is a bounce, a receipt or an automatic reply, or its route drops it.");
      return false;
    }
    Store store = stage.store();
    Map<History.Run, List<JsonNode>> shown = new LinkedHashMap<>();
    stage.runs().forEach(run -> shown.put(run, callsOf(store, run)));
    shown
        .entrySet()
        .removeIf(
            each ->
                each.getKey().cause() == null
                    && each.getValue().isEmpty()
                    && store.db().read(sql -> History.startedRuns(sql, each.getKey().id())) > 0);
    boolean well = true;
    for (Map.Entry<History.Run, List<JsonNode>> each : shown.entrySet()) {
      if (shown.size() > 1) {
        out.println("== " + each.getKey().flow() + " " + each.getKey().origin().label());
      }
      each.getValue().forEach(call -> out.println(text(call, stage.waybill().secrets()) + "\n"));
      well &= reportEnd(store, each.getKey(), each.getValue(), flow == null ? "mail" : "request");
    }
    if (madeUpReplies) {
      out.println(
          "A call without a reply above was not sent. The routes went on as if it had got a 200 with {}.");
    }
    return well;
  }

  private static List<JsonNode> callsOf(Store store, History.Run run) {
    return store
        .db()
        .read(sql -> History.attempts(sql, run.id(), Long.MAX_VALUE, Integer.MAX_VALUE))
        .stream()
        .sorted(Comparator.comparing(History.Try::id))
        .flatMap(attempt -> Json.parse(attempt.calls()).valueStream())
        .toList();
  }

  private static boolean isMadeUp(JsonNode call) {
    return call.path("response").path("headers").has(TrialTransport.MADE_UP);
  }

  private String text(JsonNode call, Secrets secrets) {
    String mail = mailTexts.get(call.at("/request/messageId").asText());
    String rest =
        mail != null ? secrets.hide(mail).strip() : isMadeUp(call) ? "" : CallText.response(call);
    return CallText.request(call) + (rest.isEmpty() ? "" : "\n\n" + rest);
  }

  /**
   * Trouble that follows a made-up reply may be that reply's fault, so it does not fail the
   * command.
   */
  private boolean reportEnd(Store store, History.Run run, List<JsonNode> calls, String input) {
    boolean afterMadeUp = calls.stream().anyMatch(TryCommand::isMadeUp);
    if (run.cause() != null) {
      out.println(
          (afterMadeUp
                  ? "With the made-up replies, it gets no further: "
                  : run.state().equals("held")
                      ? "This " + input + " would be held: "
                      : "This failed: ")
              + run.cause()
              + "\n");
    } else if (run.endedAt() == null) {
      store.db().read(sql -> History.steps(sql, run.id())).stream()
          .filter(step -> !step.state().equals("ended"))
          .map(
              step ->
                  "The step "
                      + step.name()
                      + " would then wait for "
                      + requireNonNullElse(step.waitsFor(), "more than an hour")
                      + ".\n")
          .distinct()
          .forEach(out::println);
    } else if (calls.isEmpty()) {
      out.println(
          "The flow " + run.flow() + " makes no call and sends no mail for this " + input + ".\n");
    }
    return run.cause() == null || afterMadeUp;
  }
}
