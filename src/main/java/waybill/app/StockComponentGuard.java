package waybill.app;

import java.util.regex.Pattern;
import org.apache.camel.Component;
import org.apache.camel.component.http.HttpComponent;
import org.apache.camel.component.mail.MailComponent;
import org.apache.camel.component.mail.MailHeaderFilterStrategy;
import org.apache.camel.support.LifecycleStrategySupport;

/** Safe defaults for Camel's stock {@code http:} and mail components, for routes that use them. */
final class StockComponentGuard extends LifecycleStrategySupport {
  @Override
  public void onComponentAdd(String name, Component component) {
    if (component instanceof HttpComponent http) {
      http.setAutomaticRetriesDisabled(true);
      http.setRedirectHandlingDisabled(true);
    } else if (component instanceof MailComponent mail) {
      // camel-mail 4.18.0 turns a mail's headers into exchange headers, even Camel's own
      // (CVE-2026-33454), and these would then steer the next HTTP call or mail.
      MailHeaderFilterStrategy filter = new MailHeaderFilterStrategy();
      filter.setInFilterPattern(Pattern.compile(".*"));
      mail.setHeaderFilterStrategy(filter);
    }
  }
}
