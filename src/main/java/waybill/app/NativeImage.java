package waybill.app;

import io.quarkus.runtime.annotations.RegisterForProxy;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.LinkedHashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.eclipse.angus.mail.util.MailStreamProvider;
import org.springframework.util.LinkedCaseInsensitiveMap;
import waybill.durable.Blip;

/** What the native binary reaches by reflection, beyond what the extensions register. */
@RegisterForReflection(
    targets = {
      // Named in routes.
      Blip.class,
      IllegalStateException.class,
      // Read by ${body[name]}.
      LinkedCaseInsensitiveMap.class,
      LinkedHashMap.class,
      Map.class,
      // Called through RouteConnections.
      Connection.class,
      PreparedStatement.class,
      java.sql.Statement.class,
      // Named in a system property.
      MailStreamProvider.class
    },
    // jq's built-in functions are read from a JSON file into these.
    classNames = {
      "net.thisptr.jackson.jq.internal.JqJson",
      "net.thisptr.jackson.jq.internal.JqJson$JqFuncDef"
    })
final class NativeImage {
  private NativeImage() {}

  @RegisterForProxy(targets = DataSource.class)
  static final class Sources {}

  @RegisterForProxy(targets = Connection.class)
  static final class Connections {}

  @RegisterForProxy(targets = PreparedStatement.class)
  static final class Statements {}
}
