package waybill.connect.destination;

import java.io.IOException;
import java.net.URI;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.JournaledCall;

/** Carries requests to one service, and signs in there. */
public interface CallTransport {
  /** Chooses the transport for each service. */
  interface Choice {
    /**
     * Gives the service's transport.
     *
     * @param base the service's URL, without a slash at its end
     * @param network the transport that really reaches it
     */
    CallTransport of(String name, String base, CallTransport network);
  }

  /**
   * A request with its credentials.
   *
   * @param shownUrl the URL that the history may show for it
   * @param entry the journal entry that is told whether the request may have arrived; null for a
   *     poll or a callback
   * @param login the session that it goes with, if any
   * @param signsIn whether it is a call of a login route
   */
  record Delivery(
      Request request,
      Credentials credentials,
      ServiceConventions dialect,
      String shownUrl,
      @Nullable String errorHeader,
      @Nullable JournaledCall entry,
      @Nullable Login login,
      boolean signsIn) {}

  /** The headers that sign the call in. Getting them may take a request for a token. */
  Map<String, String> signIn(Delivery call) throws IOException;

  /** Sends the call's request, which now has those headers. Throws if there is no reply. */
  Reply send(Attempt attempt, Delivery call, Request signed) throws IOException;

  /** The status that a HEAD of the URL gets. */
  int head(URI url, Map<String, String> headers) throws IOException;
}
