package waybill.destination;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import waybill.durable.Attempt;
import waybill.durable.Call;

/** Stands in for all that is outside, in the commands {@code try} and {@code test}. */
public interface Rehearsal {
  /**
   * A call or a mail, as it would arrive.
   *
   * @param shape as {@link CallShape} gives a call, or a mail's recipients, subject and text
   * @param repeat what makes it safe to send again
   * @param key its Message-ID, or what it has in the header or field that is declared as its key
   * @param mayActBefore502 false for a mail, and where the settings say that a 502 has no effect
   */
  record Sent(
      Attempt attempt,
      ObjectNode shape,
      Call.Repeat repeat,
      @Nullable String key,
      boolean mayActBefore502) {}

  /** An HTTP reply. */
  record Answer(int status, Map<String, String> headers, String body) {}

  /** Whether this one call goes to the real destination. */
  boolean letsOut(String destination);

  /** Answers a call, or throws if its reply is lost. */
  Answer call(Sent call) throws IOException;

  /** Takes a mail, or throws if the server's reply is lost. */
  void mail(Sent mail) throws IOException;
}
