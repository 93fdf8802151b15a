package waybill.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Browser;
import waybill.testing.OneDatabase;
import waybill.testing.Packaged;
import waybill.testing.Services;

@OneDatabase
class SignUpFormIT {
  @AutoClose private final Packaged world = new Packaged();
  private final Browser browser = world.own(new Browser());

  @Test
  void onAPhoneADoubleClickAndAReloadChargeOnce() {
    Services services = Services.of(world, Clock.systemUTC(), Duration.ZERO);
    SignUpForm form = world.own(new SignUpForm(world, services));
    world.start();
    browser.screen(390, 800, false);
    browser.open(form.url());
    assertThat(browser.script("return innerWidth"))
        .as("the page's width on a phone")
        .isEqualTo(390L);
    // The first click's request has gone out, and the second takes its place in the browser.
    browser.script(
        "const r = new XMLHttpRequest(); r.open('POST', '/', false); r.send(new URLSearchParams(new FormData(document.forms[0])))");
    browser.press("Join");
    browser.reload();
    browser.awaitText("Welcome!", "Your customer number is");
    assertThat(browser.text()).doesNotContain("{");
    assertThat(form.calls()).filteredOn(call -> call.method().equals("POST")).hasSize(2);
    assertThat(services.stripe().charges()).hasSize(1);
  }
}
