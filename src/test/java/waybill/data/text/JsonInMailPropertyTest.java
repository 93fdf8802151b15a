package waybill.data.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.jsoup.nodes.Entities;
import org.junit.jupiter.api.Test;
import waybill.base.Json;
import waybill.durable.Hold;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;

/** Whatever a client does to a lead, the result is that lead or a hold. */
@OneDatabase
class JsonInMailPropertyTest {
  private static final List<String> WORDS =
      List.of(
          "Ana",
          "van",
          "der",
          "O'Neil",
          "Zoë",
          "Łódź",
          "山田",
          "&",
          "Sons,",
          "(UK)",
          "a\\b",
          "\"JJ\"",
          "{x}",
          "}",
          "${y}",
          "<b>",
          "+44",
          "0207",
          "946",
          "12:30",
          "a@example.org",
          "Amalgamated",
          "🚀",
          "Smiths'",
          "-",
          "[1]");

  private final Random dice = new Random(20260101);

  private ObjectNode lead() {
    ObjectNode lead = Json.object();
    for (String field : JsonInMailTest.FIELDS.names()) {
      lead.put(
          field,
          dice.ints(1 + dice.nextInt(5), 0, WORDS.size())
              .mapToObj(WORDS::get)
              .collect(joining(" ")));
    }
    return lead;
  }

  private String pick(String... options) {
    return options[dice.nextInt(options.length)];
  }

  private String typed(ObjectNode lead) {
    String quotes = pick("\"\"", "\"\"", "''", "“”", "‘’");
    UnaryOperator<String> quoted =
        text ->
            quotes.charAt(0) + text.replace("\\", "\\\\").replace("\"", "\\\"") + quotes.charAt(1);
    String colon = pick(":", ": ", " :\u00A0");
    return lead.propertyStream()
        .map(
            f ->
                quoted.apply(pick(f.getKey(), f.getKey().toLowerCase(Locale.ROOT)))
                    + colon
                    + quoted.apply(f.getValue().asText()))
        .collect(
            joining(
                pick(",", ", ", ",\n  "), pick("{", "{\n", "\u200B{ "), pick("}", ",}", "\n}")));
  }

  private static String wrapped(String text, int width, String lineEnd) {
    return text.replaceAll(
        "(?m)(?=.{%d})(.{1,%d}) (?=\\S)".formatted(width + 1, width), "$1" + lineEnd);
  }

  private String sent(String json) {
    String text =
        pick("", "CAUTION {external}: don't click.\n\n") + json + pick("", "\n\n-- \nSales :-}");
    int width = 40 + dice.nextInt(40);
    return switch (dice.nextInt(5)) {
      case 0 -> Mails.mail("m", wrapped(text, width, "\n"));
      case 1 ->
          Mails.mail("m", wrapped(text, width, " \n"), "Content-Type: text/plain; format=flowed");
      case 2 ->
          Mails.mail(
              "m",
              "<div>" + Entities.escape(text).replace("\n", "<br>\n"),
              "Content-Type: text/html");
      case 3 ->
          Mails.mail(
              "m", wrapped(text, width, "\n").replaceAll("(?m)^", "> "), "Subject: Fwd: lead");
      default -> Mails.mail("m", text);
    };
  }

  private static Optional<JsonNode> read(String mail) {
    try {
      return Optional.of(JsonInMail.find(mail.getBytes(UTF_8), JsonInMailTest.FIELDS));
    } catch (Hold held) {
      return Optional.empty();
    }
  }

  @Test
  void theResultIsTheLeadOrAHoldAndNearlyAlwaysTheLead() {
    int found = 0;
    for (int round = 0; round < 3000; round++) {
      ObjectNode lead = lead();
      String mail = sent(typed(lead));
      Optional<JsonNode> result = read(mail);
      result.ifPresent(json -> assertThat(json.toString()).as(mail).isEqualTo(sorted(lead)));
      found += result.isPresent() ? 1 : 0;
    }
    assertThat(found).isGreaterThan(2700);
  }

  private static String sorted(ObjectNode lead) {
    return LenientJson.parse(lead.toString().getBytes(UTF_8)).toString();
  }

  @Test
  void aLeadThatIsCutShortAnywhereIsHeld() {
    for (int round = 0; round < 100; round++) {
      String json = lead().toString();
      for (int end = 0; end < json.length(); end++) {
        assertThat(read(Mails.mail("m", json.substring(0, end))))
            .as(json.substring(0, end))
            .isEmpty();
      }
    }
  }

  @Test
  void damageAnywhereInAMailEndsInAHoldOrAnObjectButNeverACrash() {
    for (int round = 0; round < 3000; round++) {
      char[] mail = sent(typed(lead())).toCharArray();
      for (int damage = 0; damage < 4; damage++) {
        mail[dice.nextInt(mail.length)] =
            pick("{", "}", "\"", "\\", "\n", ";", "=", "[", "/", "\0").charAt(0);
      }
      assertThat(catchThrowable(() -> read(new String(mail)))).as(new String(mail)).isNull();
    }
  }

  @Test
  void aFloodOfBracesThatAreNeverClosedIsRefused() {
    assertThatThrownBy(
            () ->
                JsonInMail.find(
                    Mails.mail("m", "{a:\n".repeat(200_000)).getBytes(UTF_8),
                    JsonInMailTest.FIELDS))
        .hasMessage("the text has too many braces that are not closed");
  }
}
