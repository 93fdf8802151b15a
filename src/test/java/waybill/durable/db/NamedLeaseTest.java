package waybill.durable.db;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.OneDatabase;
import waybill.testing.TestDatabase;

/** Two nodes on one PostgreSQL. */
@OneDatabase
class NamedLeaseTest {
  @AutoClose private final Database db = Database.open(TestDatabase.postgres());

  private NamedLease lease(String name, Duration length) {
    return new NamedLease(db, name, length);
  }

  @Test
  void oneNodeHasALeaseUntilItReleasesIt() {
    NamedLease first = lease("a", Duration.ofHours(1));
    NamedLease second = lease("a", Duration.ofHours(1));
    assertThat(
            Stream.of(first, second, first, lease("b", Duration.ofHours(1)))
                .map(each -> db.<Boolean>write(each::take)))
        .containsExactly(true, false, true, true);

    db.change(second::release);
    assertThat(db.<Boolean>write(second::take)).isFalse();
    db.change(first::release);
    assertThat(db.<Boolean>write(second::take)).isTrue();
    assertThat(db.<Boolean>write(first::lock)).isFalse();
  }

  @Test
  void aLeaseThatHasRunOutStaysItsHoldersUntilAnotherTakesIt() {
    NamedLease stalled = lease("a", Duration.ZERO);
    db.write(stalled::take);
    assertThat(db.<Boolean>write(stalled::lock)).isTrue();

    assertThat(db.<Boolean>write(lease("a", Duration.ofHours(1))::take)).isTrue();
    assertThat(db.<Boolean>write(stalled::lock)).isFalse();
  }
}
