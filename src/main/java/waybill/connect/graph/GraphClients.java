package waybill.connect.graph;

import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import waybill.connect.account.AccessTokens;
import waybill.connect.account.MailAccount;
import waybill.connect.account.NetworkSettings;

/**
 * Gives each account its client. Graph limits requests by mailbox, so the clients for one mailbox
 * share their pace.
 */
public final class GraphClients implements AutoCloseable {
  private final NetworkSettings network;
  private final AccessTokens tokens;
  private final Map<MailAccount, GraphClient> clients = new ConcurrentHashMap<>();
  private final Map<String, GraphClient.Pace> paces = new ConcurrentHashMap<>();

  public GraphClients(NetworkSettings network, AccessTokens tokens) {
    this.network = network;
    this.tokens = tokens;
  }

  public GraphClient of(MailAccount account) {
    return clients.computeIfAbsent(
        account,
        any ->
            new GraphClient(
                account,
                network,
                tokens,
                paces.computeIfAbsent(
                    (account.graph() + " " + account.username()).toLowerCase(Locale.ROOT),
                    mailbox -> new GraphClient.Pace())));
  }

  @Override
  public void close() {
    clients.values().forEach(GraphClient::close);
  }
}
