package waybill.connect.destination;

import java.util.List;
import org.jspecify.annotations.Nullable;
import waybill.durable.pacing.CallHealth;

/**
 * What a route says of one call.
 *
 * @param success the statuses that let the route go on; with none, any 2xx
 * @param hold the statuses that need a person
 * @param fail the statuses that end the run for good; any other is tried again
 * @param successWhen the condition that a reply with a 2xx must meet as well
 * @param errorHeader the header in which the service explains a failure
 * @param redeliver whether a passing failure may repeat this call alone, without what the route did
 *     before it
 * @param repeatable the route says that sending it twice does no harm
 */
record CallOptions(
    String method,
    UrlTemplate url,
    Statuses success,
    Statuses hold,
    Statuses fail,
    @Nullable SuccessCondition successWhen,
    @Nullable String errorHeader,
    boolean redeliver,
    boolean repeatable) {

  /**
   * Whether the status lets the route go on. An exact status in any list wins over a class such as
   * 2xx, and both win over the default.
   */
  boolean succeeds(int status) {
    if (success.names(status) || hold.names(status) || fail.names(status)) {
      return success.names(status);
    }
    return success.patterns().isEmpty()
        ? status / 100 == 2 && !hold.cover(status) && !fail.cover(status)
        : success.cover(status);
  }

  boolean holds(int status) {
    return hold.cover(status) && !fail.names(status);
  }

  /** Whether the reply has a 2xx, but says that the service refused the call. */
  boolean isRefusal(Reply reply) {
    return successWhen != null && reply.status() / 100 == 2 && !successWhen.isMetBy(reply);
  }

  /** Statuses such as {@code 201} or {@code 2xx}. */
  record Statuses(List<String> patterns) {
    Statuses {
      if (!patterns.stream().allMatch(pattern -> pattern.matches("[2-5](\\d\\d|xx)"))) {
        throw new IllegalArgumentException("Statuses are written like 200,204 or 2xx: " + patterns);
      }
    }

    boolean names(int status) {
      return patterns.contains(String.valueOf(status));
    }

    /**
     * Whether the status is listed, itself or by its class. A class such as 4xx leaves out the
     * statuses that are about the service and not about the request, such as 429.
     */
    boolean cover(int status) {
      return names(status)
          || (CallHealth.of(status) == CallHealth.ALIVE && patterns.contains(status / 100 + "xx"));
    }
  }
}
