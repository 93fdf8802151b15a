package waybill.operate.web;

import static java.util.Objects.requireNonNull;

import io.quarkus.arc.All;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.impl.RoutingContextInternal;
import jakarta.inject.Singleton;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveContainerRequestContext;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;

/**
 * Bounds the memory and the threads that requests take. A request gets a thread only after its
 * whole body has arrived and its turn has come. Health checks and assets bypass this filter.
 */
@Singleton
final class RequestAdmission {
  private static final int MB = 1 << 20;
  private static final long BODY_MILLIS = 60_000;
  private static final long TURN_MILLIS = 10_000;

  /** The memory for all bodies together that are arriving, waiting or being handled. */
  private static final long MOST_BYTES = 32L * MB;

  /** The lower limit that a large request meets, so that some memory is left for small ones. */
  private static final long MOST_BYTES_WITH_LARGE = 24L * MB;

  private static final int SMALL = 16 << 10;
  private static final int BYTES_A_REQUEST = 4 << 10;

  /**
   * The total weight of the requests that are handled at once. A request weighs one, and more with
   * its size, because parsed JSON takes many times the memory of its text.
   */
  private static final int CAPACITY = 64;

  private static final int BYTES_A_WEIGHT = 48 << 10;
  private static final int HEAVIEST = 48;

  private final WeightedQueue turns = new WeightedQueue(CAPACITY);
  private final AtomicLong bytes = new AtomicLong();

  private final List<UploadPaths> uploads;

  RequestAdmission(@All List<UploadPaths> uploads) {
    this.uploads = uploads;
  }

  @ServerRequestFilter(preMatching = true)
  Uni<Void> admit(ResteasyReactiveContainerRequestContext rest, RoutingContext http) {
    return Uni.createFrom()
        .emitter(
            answer -> {
              Entry entry = new Entry(rest, http, answer);
              ((ResteasyReactiveRequestContext) rest.getServerRequestContext())
                  .registerCompletionCallback(failure -> entry.end());
              entry.begin();
            });
  }

  /**
   * The largest body for a path. Pages get 4 MB, because a form may hold 1 MB of JSON that grows
   * when it is percent-encoded.
   */
  private int limitFor(String path) {
    for (UploadPaths upload : uploads) {
      if (upload.paths().contains(path)) {
        return 10 * MB;
      }
    }
    return isForPrograms(path) ? MB : 4 * MB;
  }

  static boolean isForPrograms(String path) {
    return path.startsWith("/api/") || path.startsWith("/hooks/");
  }

  /** The admission of one request. All methods but {@link #end} run on the request's event loop. */
  private final class Entry {
    private final ResteasyReactiveContainerRequestContext rest;
    private final RoutingContext http;
    private final HttpServerRequest request;
    private final Context loop = Vertx.currentContext();
    private final int limit;
    private final UniEmitter<?> answer;
    private final AtomicLong held = new AtomicLong();
    private @Nullable Buffer body = Buffer.buffer();
    private volatile WeightedQueue.@Nullable Turn turn;

    Entry(ResteasyReactiveContainerRequestContext rest, RoutingContext http, UniEmitter<?> answer) {
      this.rest = rest;
      this.http = http;
      this.request = http.request();
      this.limit = limitFor(rest.getUriInfo().getPath());
      this.answer = answer;
    }

    void begin() {
      String declared = request.getHeader(HttpHeaders.CONTENT_LENGTH);
      if (declared != null && Long.parseLong(declared) > limit) {
        refuse(tooLarge());
      } else if (!hold(BYTES_A_REQUEST)) {
        refuse(busy());
      }
      if (request.isEnded()) {
        queue();
        return;
      }
      long timer = http.vertx().setTimer(BODY_MILLIS, id -> giveUp());
      request.exceptionHandler(
          failure -> {
            http.vertx().cancelTimer(timer);
            refuse(new HttpProblem(400, "The request was cut short."));
          });
      request.handler(this::add);
      request.endHandler(
          ended -> {
            http.vertx().cancelTimer(timer);
            queue();
          });
      if ("100-continue".equalsIgnoreCase(request.getHeader(HttpHeaders.EXPECT)) && body != null) {
        request.headers().remove(HttpHeaders.EXPECT);
        http.response().writeContinue();
      }
      request.resume();
    }

    /**
     * Collects a piece of the body. After a refusal the rest of the body is still read and dropped,
     * because otherwise the caller might never see the answer.
     */
    private void add(Buffer piece) {
      if (body == null) {
        return;
      }
      if (body.length() + piece.length() > limit) {
        refuse(tooLarge());
      } else if (hold(piece.length())) {
        body.appendBuffer(piece);
      } else {
        refuse(busy());
      }
    }

    private boolean hold(int more) {
      long most =
          held.addAndGet(more) > SMALL + BYTES_A_REQUEST ? MOST_BYTES_WITH_LARGE : MOST_BYTES;
      return bytes.addAndGet(more) <= most;
    }

    private void queue() {
      if (body == null) {
        return;
      }
      ((RoutingContextInternal) http).setBody(body);
      if (isForPrograms(rest.getUriInfo().getPath())) {
        // A resource that runs on the event loop would otherwise take the body for empty.
        rest.setEntityStream(new ByteArrayInputStream(body.getBytes()));
      }
      int weight = Math.min(HEAVIEST, 1 + body.length() / BYTES_A_WEIGHT);
      body = null;
      turn = turns.beginAtOnce(weight);
      if (turn != null) {
        answer.complete(null);
        return;
      }
      long timer =
          http.vertx()
              .setTimer(
                  TURN_MILLIS,
                  id -> {
                    if (turns.withdraw(requireNonNull(turn))) {
                      answer.fail(busy());
                    }
                  });
      WeightedQueue.Turn own =
          new WeightedQueue.Turn(
              weight,
              () ->
                  loop.runOnContext(
                      now -> {
                        http.vertx().cancelTimer(timer);
                        answer.complete(null);
                      }));
      turn = own;
      turns.queue(own);
    }

    private void giveUp() {
      refuse(new HttpProblem(408, "The body did not come within a minute."));
      var unused = request.connection().close();
    }

    private void refuse(HttpProblem problem) {
      if (body != null) {
        body = null;
        end();
        if (request.headers().contains(HttpHeaders.EXPECT)
            && request.version() != HttpVersion.HTTP_2) {
          http.response().putHeader(HttpHeaders.CONNECTION, "close"); // its body will not come
        }
        answer.fail(problem);
      }
    }

    void end() {
      bytes.addAndGet(-held.getAndSet(0));
      Optional.ofNullable(turn).ifPresent(turns::end);
    }

    private HttpProblem tooLarge() {
      return new HttpProblem(413, "The body is larger than " + limit / MB + " MB.");
    }
  }

  private static HttpProblem busy() {
    return new HttpProblem(503, "Waybill is busy. Send the same request again later.");
  }
}
