package waybill.app;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Packaged;

class StartupIT {
  @AutoClose private final Packaged world = new Packaged();

  @Test
  void oneMessageNamesEveryMissingOrWrongSetting() {
    world.unset("imap.host");
    world.unset("flowfinity.username");
    world.unset("flowfinity.password");
    world.set(
        "smtp.port",
        "many",
        "flowfinity.url",
        "http://flowfinity.example.com/x",
        "retry.max-delay",
        "10");
    world.set(
        "flowfinity.time-zone",
        "Mars/Olympus",
        "flowfinity.rate-limt",
        "20/1m",
        "alert.to",
        "nobody");

    assertThat(world.exitOf()).isEqualTo(1);
    assertThat(world.log())
        .contains(
            "waybill.imap.host is missing",
            "waybill.flowfinity.username is missing",
            "waybill.flowfinity.password is missing",
            "waybill.smtp.port must be a whole number from 1 to 65535, not 'many'",
            "waybill.flowfinity.url must start with https://",
            "waybill.retry.max-delay must be a time with a unit",
            "waybill.flowfinity.time-zone must be a time zone",
            "waybill.flowfinity.rate-limt is not a setting",
            "waybill.alert.to must be mail addresses")
        .doesNotContain("\tat ");
  }

  @Test
  void aSecondProcessOnOneDataFolderIsRefused() {
    world.unset("db.");
    world.start();

    assertThat(world.exitOf()).isEqualTo(1);
    assertThat(world.log())
        .contains("Another Waybill process is using the data folder")
        .doesNotContain("\tat ");
    assertThat(world.anonymous().get("/q/health/ready").status()).isEqualTo(200);
  }

  @Test
  void aMistakeInARouteNamesItsFileAndLine() throws IOException {
    world.route(
        "mine.camel.yaml", "- from:\n    uri: durable:mine\n    steps:\n      - setBoddy: x\n");

    assertThat(world.exitOf()).isEqualTo(1);
    assertThat(world.log()).contains("mine.camel.yaml", "line 4", "setBoddy");
  }
}
