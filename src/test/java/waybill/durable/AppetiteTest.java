package waybill.durable;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AppetiteTest {
  private final Appetite appetite = new Appetite(2);

  @Test
  void slowWorkersHoardNeitherClaimsNorHandOffs() {
    assertThat(appetite.expect()).isTrue();
    assertThat(appetite.wanted()).isOne();

    appetite.claimed(1);
    assertThat(appetite.expect()).isFalse();
    assertThat(appetite.wanted()).isZero();

    appetite.expectNoLonger();
    assertThat(appetite.wanted()).isOne();
  }

  @Test
  void fastWorkersAreSuppliedAheadWithinABound() {
    appetite.claimed(1);
    appetite.workerFreed(1000);
    appetite.finished();

    assertThat(appetite.wanted()).isEqualTo(258);
    assertThat(IntStream.range(0, 10_000).filter(n -> appetite.expect()).count()).isEqualTo(514);
  }
}
