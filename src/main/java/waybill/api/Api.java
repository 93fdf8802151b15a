package waybill.api;

import jakarta.ws.rs.core.UriInfo;
import java.net.URI;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import waybill.durable.Dispatcher;
import waybill.outbound.Webhooks;
import waybill.settings.Secrets;
import waybill.store.Store;

/**
 * What the HTTP resources work with.
 *
 * @param publicUrl the base of links, if it is not the address that a request came to
 */
public record Api(
    Supplier<Store> stores,
    Dispatcher dispatcher,
    RequestCheck check,
    Access access,
    Webhooks webhooks,
    Secrets secrets,
    @Nullable URI publicUrl) {

  public Store store() {
    return stores.get();
  }

  URI link(UriInfo request, String path) {
    URI base = publicUrl == null ? request.getBaseUri() : publicUrl;
    return URI.create(base.toString().replaceAll("/+$", "") + path);
  }
}
