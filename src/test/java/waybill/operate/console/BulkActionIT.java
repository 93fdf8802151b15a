package waybill.operate.console;

import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Browser;
import waybill.testing.OneDatabase;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;

@OneDatabase
class BulkActionIT {
  @AutoClose private final Packaged world = new Packaged();
  private final Browser browser = world.own(new Browser());

  private int runsThatAre(String state) {
    return world.admin().get("/api/runs?flow=job&state=" + state).json().path("runs").size();
  }

  @Test
  void aWriteThatTheDatabaseRefusesIsExplainedAndChangesNothing() {
    world.route(
        "own.camel.yaml",
        OwnRoutes.route(
            "durable:job?api=true",
            """
            - to: sql:alter table activity add constraint no_cancel check (what <> 'cancelled')?dataSource=#invoices
            - to: run:hold?cause=stuck
            """));
    world.start();
    world.admin().post("/api/flows/job", "{}");
    eventually(() -> assertThat(runsThatAre("held")).isOne());

    browser.openAsAdmin(world.url() + "/console/runs?flow=job");
    browser.press("Cancel…");
    browser.press("Yes, cancel");

    browser.awaitText("The database is not available. Send the same request again later.");
    assertThat(runsThatAre("held")).isOne();
  }
}
