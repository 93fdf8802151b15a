package waybill.app.binary;

import io.quarkus.runtime.annotations.RegisterForProxy;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import javax.sql.DataSource;
import org.eclipse.angus.mail.util.MailStreamProvider;
import org.h2.store.fs.retry.FilePathRetryOnInterrupt;
import waybill.durable.db.OrderedFiles;

/** What Waybill and its libraries reach by reflection, beyond what the extensions register. */
@RegisterForReflection(
    targets = {
      // Called through RouteConnections.
      Connection.class,
      PreparedStatement.class,
      Statement.class,
      // Named in a system property.
      MailStreamProvider.class,

      // Named in H2's URL.
      FilePathRetryOnInterrupt.class,
      OrderedFiles.class
    },
    classNames = {
      // Their options are set by reflection.
      "waybill.durable.DurableEndpoint",
      "waybill.durable.RunEndpoint",
      "waybill.durable.StoreEndpoint",

      // jq's built-in functions are read from a JSON file into these.
      "net.thisptr.jackson.jq.internal.JqJson",
      "net.thisptr.jackson.jq.internal.JqJson$JqFuncDef",
      // The pool makes its list of connections by reflection.
      "io.agroal.pool.ConnectionHandler[]"
    })
final class ReflectedClasses {
  private ReflectedClasses() {}

  @RegisterForProxy(targets = DataSource.class)
  static final class Sources {}

  @RegisterForProxy(targets = Connection.class)
  static final class Connections {}

  @RegisterForProxy(targets = PreparedStatement.class)
  static final class Statements {}
}
