package waybill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.zip.GZIPOutputStream;
import waybill.base.Json;

/** An HTTP server on loopback that records every call. */
public class Receiver implements AutoCloseable {
  static {
    System.setProperty("sun.net.httpserver.nodelay", "true");
  }

  /** A call, as it arrived. The target is the raw path and query. */
  public record Call(Instant at, String method, String target, Headers headers, String body) {
    public JsonNode json() {
      return Json.parse(body);
    }

    public String header(String name) {
      return headers.getFirst(name);
    }

    public String path() {
      return target.replaceFirst("\\?.*", "");
    }

    /** The fields of the query and of a form body. */
    public Map<String, String> form() {
      Map<String, String> fields = new HashMap<>();
      for (String pair : (target.replaceFirst("^[^?]*\\??", "") + "&" + body).split("&")) {
        String[] parts = pair.split("=", 2);
        if (parts.length == 2) {
          fields.put(URLDecoder.decode(parts[0], UTF_8), URLDecoder.decode(parts[1], UTF_8));
        }
      }
      return fields;
    }
  }

  /** What to answer. Each line of a header's value is sent as a header of its own. */
  public record Answer(int status, Map<String, String> headers, String body, Charset charset) {
    public Answer(int status, Map<String, String> headers, String body) {
      this(status, headers, body, UTF_8);
    }

    /** Closes the connection without a reply. */
    public static final Answer HANG_UP = status(0);

    public static Answer status(int status, String... headers) {
      Map<String, String> pairs = new HashMap<>();
      for (int i = 0; i < headers.length; i += 2) {
        pairs.put(headers[i], headers[i + 1]);
      }
      return new Answer(status, pairs, "");
    }

    public static Answer json(int status, Object body) {
      return new Answer(
          status,
          Map.of("Content-Type", "application/json"),
          body instanceof String text ? text : Json.text(Json.of(body)));
    }
  }

  private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final HttpServer server;
  private final Clock clock;
  private volatile Function<Call, Answer> behaviour = this::normally;

  public Receiver(Clock clock) {
    this(clock, 0);
  }

  public Receiver(Clock clock, int port) {
    this.clock = clock;
    try {
      server =
          HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 256);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(threads);
    server.createContext("/", this::serve);
    server.start();
  }

  /** What the service does when nothing is wrong. */
  public Answer normally(Call call) {
    return Answer.json(200, "{}");
  }

  public void answer(Function<Call, Answer> other) {
    behaviour = other;
  }

  /** Gives these answers to the next calls, and then behaves normally. */
  public void answerFirst(Answer... answers) {
    Queue<Answer> left = new ConcurrentLinkedQueue<>(List.of(answers));
    answer(call -> Optional.ofNullable(left.poll()).orElseGet(() -> normally(call)));
  }

  public void recover() {
    answer(this::normally);
  }

  public List<Call> calls() {
    return List.copyOf(calls);
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void serve(HttpExchange exchange) throws IOException {
    Call call =
        new Call(
            clock.instant(),
            exchange.getRequestMethod(),
            exchange.getRequestURI().toString(),
            exchange.getRequestHeaders(),
            new String(exchange.getRequestBody().readAllBytes(), UTF_8));
    calls.add(call);
    Answer answer = behaviour.apply(call);
    if (answer.status() == 0) {
      throw new IOException("hanging up");
    }
    try (exchange) {
      byte[] body = answer.body().getBytes(answer.charset());
      if (answer.headers().containsKey("Content-Encoding")) {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream gzip = new GZIPOutputStream(packed)) {
          gzip.write(body);
        }
        body = packed.toByteArray();
      }
      answer
          .headers()
          .forEach(
              (name, lines) ->
                  lines.lines().forEach(line -> exchange.getResponseHeaders().add(name, line)));
      exchange.sendResponseHeaders(answer.status(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
