package waybill.operate.api;

import static java.util.Objects.requireNonNull;

import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.io.InputStream;
import waybill.operate.auth.AccessRules;

/** The API's description. */
@Path("/api/openapi.yaml")
public final class OpenApiResource {
  @GET
  @Produces("application/yaml")
  @RolesAllowed({AccessRules.VIEWER, AccessRules.CALLER})
  public InputStream document() {
    return requireNonNull(OpenApiResource.class.getResourceAsStream("/openapi.yaml"));
  }
}
