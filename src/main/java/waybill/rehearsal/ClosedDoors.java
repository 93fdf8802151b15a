package waybill.rehearsal;

import static java.util.Objects.requireNonNullElse;

import java.util.Objects;
import org.apache.camel.CamelContext;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.component.sql.SqlEndpoint;
import org.apache.camel.processor.SendProcessor;
import org.apache.camel.spi.InterceptStrategy;
import org.jspecify.annotations.Nullable;
import waybill.durable.DeclaredEndpoint;
import waybill.durable.Hold;
import waybill.durable.StockCall;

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
            && Objects.equals(sql.getDataSource(), context.getRegistry().lookupByName("invoices"));
    if (inMemory || !StockCall.reachesOutside(scheme)) {
      return target;
    }
    return exchange -> {
      throw new Hold(
          "a try or a test reaches nothing outside, and has no stand-in for "
              + scheme
              + ":. It has for destination:, outbox:, and sql: on #invoices");
    };
  }
}
