package waybill.operate.api;

import jakarta.ws.rs.core.UriInfo;
import java.net.URI;
import java.util.Optional;
import org.apache.camel.util.FileUtil;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Secrets;
import waybill.connect.callback.CallbackPolicy;
import waybill.connect.webhook.WebhookIntake;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.history.Erasure;
import waybill.durable.history.WordIndex;
import waybill.durable.queue.Store;
import waybill.operate.auth.AccessRules;
import waybill.operate.auth.SsoProvider;

/**
 * What the HTTP resources work with.
 *
 * @param publicUrl the base of links, if it is not the address that a request came to
 */
public record ApiServices(
    Store store,
    Dispatcher dispatcher,
    WordIndex words,
    Erasure erasure,
    RequestCheck check,
    AccessRules access,
    Optional<SsoProvider> sso,
    CallbackPolicy webhooks,
    WebhookIntake hooks,
    Secrets secrets,
    @Nullable URI publicUrl) {

  /** What links begin with. It has no slash at its end. */
  String base(UriInfo request) {
    return FileUtil.stripTrailingSeparator(
        (publicUrl == null ? request.getBaseUri() : publicUrl).toString());
  }
}
