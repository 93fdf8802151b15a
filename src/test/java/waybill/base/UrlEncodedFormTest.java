package waybill.base;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class UrlEncodedFormTest {
  @Test
  void aPercentSignThatEscapesNothingStandsForItself() {
    assertThat(UrlEncodedForm.in("p=100%&q=5%25+%z".getBytes(UTF_8), UrlEncodedForm.TYPE))
        .contains(Json.object().put("p", "100%").put("q", "5% %z"));
  }
}
