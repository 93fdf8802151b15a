package waybill.connect.account;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;

/** The answer to a request of Waybill's own, such as for a token, which is small and quick. */
public record ShortCall(int status, String body) {
  private static final int LARGEST = 256 << 10;

  /** Sends the request. The timeout covers the whole call. */
  public static ShortCall make(
      NetworkSettings network, HttpUriRequestBase request, Duration timeout) throws IOException {
    CompletableFuture.delayedExecutor(timeout.toMillis(), TimeUnit.MILLISECONDS)
        .execute(request::cancel);
    try (CloseableHttpClient client = network.http(timeout, timeout, 1).build()) {
      return client.execute(
          request,
          reply ->
              new ShortCall(
                  reply.getCode(),
                  reply.getEntity() == null
                      ? ""
                      : new String(reply.getEntity().getContent().readNBytes(LARGEST), UTF_8)));
    }
  }
}
