package waybill.mailbox;

import java.util.Map;
import java.util.function.Supplier;
import org.apache.camel.Consumer;
import org.apache.camel.Endpoint;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.support.DefaultComponent;
import org.apache.camel.support.DefaultEndpoint;
import waybill.account.AccessTokens;
import waybill.durable.Dispatcher;
import waybill.settings.Secrets;
import waybill.settings.Settings;
import waybill.store.Store;

/**
 * {@code mailbox:NAME} takes mail from the account that the {@code waybill.NAME.*} settings
 * describe.
 */
public final class MailboxComponent extends DefaultComponent {
  /** What a mailbox route works with. */
  public record Parts(
      Supplier<Store> store, Dispatcher dispatcher, AccessTokens tokens, Secrets secrets) {}

  private final Settings settings;
  private final Parts parts;
  private final Mailboxes mailboxes;

  public MailboxComponent(Settings settings, Parts parts, Mailboxes mailboxes) {
    this.settings = settings;
    this.parts = parts;
    this.mailboxes = mailboxes;
  }

  /** Reads the mailbox's settings, noting what is wrong with them. */
  public void declare(String name) {
    Mailbox.from(name, settings.group(name));
  }

  @Override
  protected Endpoint createEndpoint(String uri, String name, Map<String, Object> parameters) {
    Watch watch =
        new Watch(
            Mailbox.from(name, settings.group(name)),
            getAndRemoveParameter(parameters, "folder", String.class, "INBOX"),
            Watch.squeezed(getAndRemoveParameter(parameters, "subject", String.class, "")));
    return new DefaultEndpoint(uri, this) {
      @Override
      public Consumer createConsumer(Processor route) throws Exception {
        Consumer consumer = new MailboxConsumer(this, route, watch, parts, mailboxes);
        configureConsumer(consumer);
        return consumer;
      }

      @Override
      public Producer createProducer() {
        throw new UnsupportedOperationException("mailbox: only takes mail; outbox: sends it");
      }
    };
  }
}
