package waybill.app.cases;

import static java.util.Objects.requireNonNullElse;

import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.component.sql.SqlEndpoint;
import org.apache.camel.processor.SendProcessor;
import org.apache.camel.spi.InterceptStrategy;
import org.jspecify.annotations.Nullable;
import waybill.durable.DeclaredEndpoint;
import waybill.durable.Hold;
import waybill.durable.patterns.StockEndpoints;

/**
 * In a rehearsal, stops each call through Camel's own components, because nothing can stand in for
 * those.
 */
final class ClosedDoors implements InterceptStrategy {
  @Override
  public Processor wrapProcessorInInterceptors(
      CamelContext context, NamedNode definition, Processor target, @Nullable Processor next) {
    if (!(requireNonNullElse(next, target) instanceof SendProcessor send)
        || send.getEndpoint() instanceof DeclaredEndpoint) {
      return target;
    }
    String scheme = send.getEndpoint().getEndpointUri().replaceFirst("(?s):.*", "");
    boolean inMemory =
        send.getEndpoint() instanceof SqlEndpoint sql
            && context.getRegistry().findByType(DataSource.class).contains(sql.getDataSource());
    if (inMemory || !StockEndpoints.reachesOutside(scheme)) {
      return target;
    }
    return exchange -> {
      throw new Hold(
          "a try or a test reaches nothing outside, and has no stand-in for "
              + scheme
              + ":. It has for destination:, outbox:, and sql: on a built-in dataSource");
    };
  }
}
