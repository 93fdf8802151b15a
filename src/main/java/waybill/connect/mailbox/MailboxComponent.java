package waybill.connect.mailbox;

import static java.util.Objects.requireNonNull;

import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.camel.Consumer;
import org.apache.camel.Processor;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;
import waybill.connect.account.AccessTokens;
import waybill.connect.account.ConnectionProbe;
import waybill.connect.account.NetworkSettings;
import waybill.connect.graph.GraphClients;
import waybill.durable.DeclaredComponent;
import waybill.durable.DeclaredEndpoint;
import waybill.durable.Sets;
import waybill.durable.dispatch.Dispatcher;
import waybill.durable.queue.Store;

/**
 * {@code mailbox:NAME} takes mail from the account that the {@code waybill.NAME.*} settings
 * describe.
 */
public final class MailboxComponent extends DeclaredComponent {
  /** What a mailbox route works with. */
  public record Parts(
      Store store,
      Dispatcher dispatcher,
      NetworkSettings network,
      AccessTokens tokens,
      GraphClients graphs,
      Secrets secrets,
      boolean connects) {}

  private final Settings settings;
  private final Parts parts;
  private final MailboxMonitor mailboxes;
  private final List<WatchedFolder> watches = new CopyOnWriteArrayList<>();

  public MailboxComponent(Settings settings, Parts parts, MailboxMonitor mailboxes) {
    this.settings = settings;
    this.parts = parts;
    this.mailboxes = mailboxes;
  }

  /** Reads the mailbox's settings, noting what is wrong with them. */
  public void declare(String name) {
    MailboxSettings.from(name, settings.group(name));
  }

  /** Signs in and opens each route's folder, and reads no mail. */
  public List<ConnectionProbe> probes() {
    return watches.stream()
        .map(
            watch ->
                new ConnectionProbe(
                    watch.mailbox().account() + ", " + watch.folder(),
                    "waybill." + watch.mailbox().name() + ".*",
                    () -> {
                      boolean moves = SharedFolder.of(watch, watches).movesMail();
                      try (FolderConnection folder = FolderConnection.open(watch, moves, parts)) {
                        if (moves) {
                          folder.requireMayMove();
                        }
                      }
                      return "signed in and opened";
                    },
                    watch.mailbox().account()::explain))
        .toList();
  }

  @Override
  protected DeclaredEndpoint newEndpoint() {
    return new MailboxEndpoint();
  }

  @RegisterForReflection
  @UriEndpoint(scheme = "mailbox", title = "Mailbox", syntax = "mailbox:NAME", consumerOnly = true)
  @Sets(name = "messageId", description = "The mail's key.")
  @Sets(name = "sender", description = "The sender's address.")
  @Sets(name = "replyTo", description = "The address to which a reply goes.")
  @Sets(name = "subject", description = "The mail's subject.")
  @Sets(
      name = "mailThread",
      kind = Sets.Kind.RESERVED_VARIABLE,
      description = "What a reply needs to join the mail's thread.")
  private final class MailboxEndpoint extends DeclaredEndpoint {
    @UriPath(
        description = "The name of the mailbox. The settings waybill.NAME.* describe its account.")
    private String name = "";

    @UriParam(defaultValue = "INBOX", description = "The folder to read.")
    private String folder = "INBOX";

    @UriParam(
        description =
            "Only mail whose subject contains this text is taken. Case and spaces are"
                + " ignored.")
    private String subject = "";

    private @Nullable WatchedFolder watch;

    @Override
    protected void prepare() {
      watch =
          new WatchedFolder(
              MailboxSettings.from(name, settings.group(name)),
              folder,
              WatchedFolder.squeezed(subject));
      watches.add(watch);
    }

    @Override
    public Consumer createConsumer(Processor route) throws Exception {
      Consumer consumer =
          new MailboxConsumer(this, route, requireNonNull(watch), watches, parts, mailboxes);
      configureConsumer(consumer);
      return consumer;
    }
  }

  /** Camel encodes the options of a {@code from}. */
  @Override
  public boolean useRawUri() {
    return false;
  }
}
