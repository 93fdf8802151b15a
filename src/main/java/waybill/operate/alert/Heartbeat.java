package waybill.operate.alert;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.jboss.logging.Logger;
import waybill.base.BackgroundTasks;
import waybill.base.Causes;
import waybill.base.settings.Secrets;
import waybill.base.settings.Settings;
import waybill.connect.account.AddressParser;
import waybill.connect.account.NetworkSettings;
import waybill.connect.account.ShortCall;

/**
 * Calls an outside monitor while all is well. When the calls stop, the monitor can raise the alarm
 * even if Waybill cannot send mail.
 */
public final class Heartbeat {
  private static final Logger LOG = Logger.getLogger(Heartbeat.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private Heartbeat() {}

  /** Adds the heartbeat to the chores, if {@code heartbeat.url} is set. */
  public static void schedule(
      Settings heartbeat,
      NetworkSettings network,
      Secrets secrets,
      BackgroundTasks tasks,
      BooleanSupplier well) {
    Duration interval = heartbeat.duration("interval", Duration.ofMinutes(1));
    if (heartbeat.optional("url").isEmpty()) {
      return;
    }
    URI url = AddressParser.url(heartbeat, "url");
    secrets.add(url.toString()); // whoever knows it can silence the monitor

    AtomicReference<Instant> next = new AtomicReference<>(Instant.MIN);
    tasks.add(
        "heartbeat",
        now -> {
          if (!now.isBefore(requireNonNull(next.get())) && well.getAsBoolean()) {
            next.set(now.plus(interval));
            call(network, url);
          }
          return Optional.empty();
        });
  }

  private static void call(NetworkSettings network, URI url) {
    try {
      int status = ShortCall.make(network, new HttpGet(url), TIMEOUT).status();
      if (status / 100 != 2) {
        LOG.warnf("waybill.heartbeat.url answered %d", status);
      }
    } catch (IOException | RuntimeException e) {
      LOG.warnf("waybill.heartbeat.url did not answer: %s", Causes.describe(e));
    }
  }
}
