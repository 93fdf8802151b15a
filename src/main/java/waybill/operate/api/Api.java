package waybill.operate.api;

import jakarta.ws.rs.core.UriInfo;
import java.net.URI;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Secrets;
import waybill.connect.callback.Webhooks;
import waybill.connect.webhook.Hooks;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.history.Erasure;
import waybill.durable.history.WordIndex;
import waybill.durable.queue.Store;
import waybill.operate.auth.Access;
import waybill.operate.auth.Sso;

/**
 * What the HTTP resources work with.
 *
 * @param publicUrl the base of links, if it is not the address that a request came to
 */
public record Api(
    Store store,
    Dispatcher dispatcher,
    WordIndex words,
    Erasure erasure,
    RequestCheck check,
    Access access,
    Optional<Sso> sso,
    Webhooks webhooks,
    Hooks hooks,
    Secrets secrets,
    @Nullable URI publicUrl) {

  URI link(UriInfo request, String path) {
    URI base = publicUrl == null ? request.getBaseUri() : publicUrl;
    return URI.create(base.toString().replaceAll("/+$", "") + path);
  }
}
