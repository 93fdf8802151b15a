package waybill.durable.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import waybill.testing.OneDatabase;

@OneDatabase
class PrefetchLimitTest {
  private final PrefetchLimit prefetch = new PrefetchLimit(2);

  @Test
  void slowWorkersHoardNoClaims() {
    prefetch.claimed(1);
    assertThat(prefetch.wanted()).isOne();

    prefetch.claimed(1);
    assertThat(prefetch.wanted()).isZero();
  }

  @Test
  void fastWorkersAreSuppliedAheadWithinABound() {
    prefetch.claimed(1);
    prefetch.workerFreed(1000);
    prefetch.finished();

    assertThat(prefetch.wanted()).isEqualTo(258);
  }
}
