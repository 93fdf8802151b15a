package waybill.operate.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.testing.OneDatabase;

@OneDatabase
class IdRangesTest {
  @Test
  void anySetOfIdsComesBackAsItWas() {
    Random dice = new Random(1);
    for (int round = 0; round < 200; round++) {
      List<Long> ids = dice.longs(dice.nextInt(30), 1, 40).distinct().sorted().boxed().toList();
      assertThat(IdRanges.parse(List.of(IdRanges.text(ids)))).isEqualTo(ids);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"1-999999999999", "1,x", "-1"})
  void aListThatIsDamagedOrTooLongIsRefused(String field) {
    assertThatThrownBy(() -> IdRanges.parse(List.of(field)))
        .hasMessageContaining("Nothing was changed");
  }
}
