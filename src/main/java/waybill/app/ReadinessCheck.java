package waybill.app;

import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;

/** Ready while work can be accepted. A destination that is down does not count. */
@org.eclipse.microprofile.health.Readiness
@Singleton
final class ReadinessCheck implements HealthCheck {
  private final Waybill waybill;

  ReadinessCheck(Waybill waybill) {
    this.waybill = waybill;
  }

  /** Anyone may ask, so the answer names no host and no cause. */
  @Override
  public HealthCheckResponse call() {
    boolean database = waybill.store().db().isAvailable();
    boolean mailboxes = !waybill.mailboxes().anyStale();
    return HealthCheckResponse.named("waybill")
        .status(database && mailboxes && waybill.dispatcher().isRunning())
        .withData("database", database ? "UP" : "DOWN")
        .withData("mailboxes", mailboxes ? "UP" : "DOWN")
        .build();
  }
}
