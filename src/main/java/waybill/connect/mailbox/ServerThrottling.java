package waybill.connect.mailbox;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.camel.util.ObjectHelper;
import org.eclipse.angus.mail.iap.ProtocolException;
import waybill.connect.graph.GraphRefusal;

/** Recognises a server's request to back off, which is not the fault of any message. */
final class ServerThrottling {
  private static final Pattern ASKED = Pattern.compile("(?i)throttled|\\[OVERQUOTA]");
  private static final Pattern TIME = Pattern.compile("(?i)backoff time: (\\d{1,9}) milliseconds");
  private static final Duration USUAL = Duration.ofMinutes(1);
  private static final Duration LONGEST = Duration.ofHours(1);

  private ServerThrottling() {}

  /** How long to back off, if the failure is such a request. */
  static Optional<Duration> askedBy(Throwable failure) {
    GraphRefusal graph = ObjectHelper.getException(GraphRefusal.class, failure);
    if (graph != null) {
      return graph.pause();
    }
    if (!(failure instanceof ProtocolException refusal) || refusal.getResponse() == null) {
      return Optional.empty();
    }
    String text = refusal.getResponse().toString();
    Matcher time = TIME.matcher(text);
    Duration pause = time.find() ? Duration.ofMillis(Long.parseLong(time.group(1))) : USUAL;
    return ASKED.matcher(text).find()
        ? Optional.of(Collections.min(List.of(pause, LONGEST)))
        : Optional.empty();
  }
}
