package waybill.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.OneDatabase;
import waybill.testing.OwnRoutes;

@OneDatabase
class SettingTypesTest {
  @AutoClose private final OwnRoutes own = OwnRoutes.besideShippedFlows();

  @Test
  void aSettingsNameSaysNothingOfItsType() {
    own.world.set("shop.ship-after", "Friday", "shop.time-zone", "ours");

    long run =
        own.start(
            "- setBody: {constant: '{{waybill.shop.ship-after}} {{waybill.shop.time-zone}}'}");

    assertThat(own.world.result(run)).contains("Friday ours");
  }

  @Test
  void aValueThatAnOptionRefusesIsBlamedOnItsSetting() {
    own.world.set("provision.delay", "150", "shop.pause", "Friday", "shop.place", "Mars");
    own.write(
        "- to: durable:next?delay={{waybill.shop.pause}}",
        OwnRoutes.route("durable:next?cron=@daily&zone={{waybill.shop.place}}", "- log: hi"));

    assertThatThrownBy(own.world::start)
        .hasMessageContainingAll(
            "waybill.provision.delay is refused by durable:",
            "waybill.shop.pause is refused by durable:next, because 'Friday' is not a time",
            "waybill.shop.place is refused by durable:next, because zone must be a time zone");
  }

  @Test
  void aFolderDeclaresItsOwnTypesAndKeepsThoseOfTheShippedSettings() {
    own.world.set("shop.size", "huge", "lead.replies", "yes", "flowfinity.time-zone", "Mars");
    own.write("- log: '{{waybill.shop.size}}'");
    own.world.route("defaults.properties", "type.waybill.shop.size=small, large");

    assertThatThrownBy(own.world::start)
        .hasMessageContainingAll(
            "waybill.shop.size must be one of small, large",
            "waybill.lead.replies must be one of none, problems, all",
            "waybill.flowfinity.time-zone must be a time zone");
  }
}
