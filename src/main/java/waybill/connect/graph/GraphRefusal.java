package waybill.connect.graph;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Graph has answered with an error, or has asked for a pause that is not over. */
public final class GraphRefusal extends IOException {
  private final int status;
  private final String code;
  private final @Nullable Duration pause;

  GraphRefusal(String cause, int status, String code, @Nullable Duration pause) {
    super(cause);
    this.status = status;
    this.code = code;
    this.pause = pause;
  }

  public int status() {
    return status;
  }

  /** How long the whole mailbox is to be left alone, if Graph throttles it. */
  public Optional<Duration> pause() {
    return Optional.ofNullable(pause);
  }

  /** Whether the account or the service is at fault, and not what was asked for. */
  public boolean isOfMailbox() {
    return pause != null
        || status == 401
        || status == 403
        || GraphClient.NO_MAILBOX.matcher(code).matches();
  }
}
