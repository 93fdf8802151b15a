package waybill.durable.queue;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A signal to send.
 *
 * @param flows the flows whose runs may get the signal, or null for every flow
 */
public record NewSignal(String key, Payload body, @Nullable Set<String> flows) {
  public static final int LONGEST_KEY = 255;

  /**
   * An empty body becomes an empty object, because null tells a wait that its time is up. The key
   * is stripped, so that it is never {@link WakeUpKind#reservedKey reserved}.
   */
  public NewSignal {
    key = key.strip();
    if (body.body().length == 0 || body.asJson().isNull()) {
      body = Payload.json("{}");
    }
  }
}
