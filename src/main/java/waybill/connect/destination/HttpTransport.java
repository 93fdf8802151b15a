package waybill.connect.destination;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.camel.CamelContext;
import org.apache.camel.component.http.HttpComponent;
import org.apache.camel.component.http.HttpEndpoint;
import org.apache.camel.support.service.ServiceHelper;
import org.apache.camel.support.service.ServiceSupport;
import org.apache.camel.util.concurrent.CamelThreadFactory;
import org.apache.hc.client5.http.classic.ExecChain;
import org.apache.hc.client5.http.impl.ChainElement;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import waybill.base.settings.Settings;
import waybill.connect.account.AccessTokens;
import waybill.connect.account.NetworkSettings;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.AttemptLimits;

/**
 * One request and one reply through camel-http, on a client that bounds each reply in time and
 * size.
 */
final class HttpTransport extends ServiceSupport implements CallTransport {
  /** How long a call may take. A reply that trickles in is cut off after both timeouts together. */
  record Timeouts(Duration connect, Duration response) {
    static Timeouts from(Settings group) {
      return new Timeouts(
          group.duration("connect-timeout", Duration.ofSeconds(10)),
          group.duration("response-timeout", Duration.ofSeconds(30)));
    }

    Duration longestCall() {
      return connect.plus(response);
    }
  }

  /** The request never left: there was no connection for it. */
  static final class NotSent extends IOException {
    NotSent(Exception cause) {
      super(cause);
    }
  }

  private static final String CONNECTED = "waybill.connected";

  /** The attempt that this thread sends for. */
  private static final ThreadLocal<Attempt> SENDER = new ThreadLocal<>();

  private final Timeouts timeouts;
  private final AccessTokens tokens;
  private final ScheduledThreadPoolExecutor watchdog =
      new ScheduledThreadPoolExecutor(
          1, new CamelThreadFactory("#name#", "waybill-timeouts", true));
  private final CloseableHttpClient client;
  private final VerbatimProducer producer;

  HttpTransport(
      CamelContext context,
      NetworkSettings network,
      AccessTokens tokens,
      Timeouts timeouts,
      int connections)
      throws Exception {
    this.timeouts = timeouts;
    this.tokens = tokens;
    watchdog.setRemoveOnCancelPolicy(true);
    client =
        network
            .http(timeouts.connect(), timeouts.response(), connections)
            .addExecInterceptorFirst("bounded", this::bounded)
            .addExecInterceptorAfter(
                ChainElement.CONNECT.name(),
                "connected",
                (request, scope, chain) -> {
                  scope.clientContext.setAttribute(CONNECTED, true);
                  return chain.proceed(request, scope);
                })
            .build();
    HttpComponent http = new HttpComponent();
    http.setCamelContext(context);
    http.setCookieManagementDisabled(true);
    HttpEndpoint endpoint = (HttpEndpoint) http.createEndpoint("http://destination.invalid");
    endpoint.setHttpClient(client);
    endpoint.setThrowExceptionOnFailure(false);
    endpoint.setCopyHeaders(false);
    producer = new VerbatimProducer(endpoint);
    context.addService(this, true, true);
  }

  @Override
  public Map<String, String> signIn(Delivery call) throws IOException {
    return call.credentials().headers(tokens);
  }

  @Override
  public Reply send(Attempt attempt, Delivery call, Request signed) throws IOException {
    SENDER.set(attempt);
    try {
      return producer.send(signed);
    } finally {
      SENDER.remove();
    }
  }

  @Override
  public int head(URI url, Map<String, String> headers) throws IOException {
    return producer.send(new Request("HEAD", url, headers, new byte[0])).status();
  }

  private ClassicHttpResponse bounded(
      ClassicHttpRequest request, ExecChain.Scope scope, ExecChain chain)
      throws IOException, HttpException {
    Future<?> deadline = cutOffLater(scope);
    try {
      ClassicHttpResponse response = chain.proceed(request, scope);
      if (scope.clientContext.getAttribute(CONNECTED) == null) {
        throw new IOException("the proxy answered " + response.getCode());
      }
      HttpEntity entity = response.getEntity();
      byte[] body = entity == null ? new byte[0] : start(entity);
      if (entity != null && body.length > AttemptLimits.LARGE_FILE) {
        deadline.cancel(false);
        Optional.ofNullable(SENDER.get())
            .ifPresent(attempt -> attempt.limits().awaitLargeFileTurn());
        deadline = cutOffLater(scope);
        body = withRest(body, entity);
      }
      ClassicHttpResponse buffered = new BasicClassicHttpResponse(response.getCode());
      buffered.setHeaders(response.getHeaders());
      buffered.setEntity(new ByteArrayEntity(body, null));
      return buffered;
    } catch (IOException | IllegalStateException e) {
      if (scope.clientContext.getAttribute(CONNECTED) == null) {
        throw new NotSent(e);
      }
      if (deadline.isDone() || e instanceof SocketTimeoutException) {
        throw new SocketTimeoutException(
            "no reply within " + timeouts.response().toSeconds() + " s");
      }
      throw e;
    } finally {
      deadline.cancel(false);
      scope.execRuntime.discardEndpoint(); // a no-op if the reply was read to its end
    }
  }

  private Future<?> cutOffLater(ExecChain.Scope scope) {
    return watchdog.schedule(
        scope.execRuntime::discardEndpoint,
        timeouts.longestCall().toMillis(),
        TimeUnit.MILLISECONDS);
  }

  /** Reads a large body on, to one byte past the limit. */
  private static byte[] withRest(byte[] start, HttpEntity entity) throws IOException {
    return new SequenceInputStream(new ByteArrayInputStream(start), entity.getContent())
        .readNBytes(Reply.LARGEST + 1);
  }

  /**
   * Reads the body as far as it is small. Asking for one byte more reaches the end of a body that
   * fits, which frees the connection, and reveals a large one.
   */
  private static byte[] start(HttpEntity entity) throws IOException {
    long declared = entity.getContentLength();
    long most =
        declared < 0 ? AttemptLimits.LARGE_FILE : Math.min(AttemptLimits.LARGE_FILE, declared);
    return entity.getContent().readNBytes((int) most + 1);
  }

  @Override
  protected void doStart() {
    ServiceHelper.startService(producer);
  }

  @Override
  protected void doStop() throws IOException {
    watchdog.shutdownNow();
    client.close();
  }
}
