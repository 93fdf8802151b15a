package waybill.data.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.durable.Hold;
import waybill.testing.Mails;
import waybill.testing.OneDatabase;

/**
 * Damaged and swollen mails end in a result or a hold, and never in a crash. {@code -Dfuzz=600}
 * goes on for so many seconds. The slowest input is printed, and kept in target/.
 */
@OneDatabase
class ReadersFuzzTest {
  private static final int ROUNDS = 400;
  private static final int LARGEST = 1 << 20;
  private static final List<String> PIECES =
      List.of(
          "{",
          "}",
          "\"",
          "'",
          "\\",
          ":",
          ",",
          "[",
          "\n",
          "\n\n",
          " ",
          "\t",
          "> ",
          "*",
          "-",
          "-- \n",
          "--- ",
          "_",
          "@",
          "1:00",
          "(",
          "<",
          "//",
          "“",
          "\0",
          "\uFDD0",
          "\uFDD1",
          "\uFFFD",
          "a",
          "é",
          "<b>",
          "</b>",
          "<table><tr><td>",
          "<tr><td>Phone<td>",
          "<blockquote>",
          "<br>",
          "<p>",
          "Phone",
          "Phone: ",
          "First name: a\n",
          "Message:\n",
          "From: ",
          "wrote:\n",
          "Thanks\n",
          "{\"First\":",
          "<https://",
          "https://urldefense.com/v3/__",
          "Re: ",
          "best ");

  @ParameterizedTest
  @ValueSource(strings = {"json", "form"})
  void noInputCrashesTheReader(String reader) throws IOException {
    Consumer<byte[]> read =
        reader.equals("json")
            ? mail -> JsonInMail.find(mail, JsonInMailTest.FIELDS)
            : mail -> FormReader.inMail(mail, FormReaderTest.LABELS);
    List<String> seeds = seeds(reader);
    Random dice = new Random(Long.getLong("seed", 17));
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.getLong("fuzz", 0));
    long slowest = 0;
    int round = 0;
    for (; round < ROUNDS || System.nanoTime() < end; round++) {
      byte[] mail = damaged(seeds.get(dice.nextInt(seeds.size())), dice).getBytes(UTF_8);
      if (mail.length > LARGEST / 100) {
        Files.write(Path.of("target/fuzz-last-" + reader + ".eml"), mail); // in case it never ends
      }
      long start = threads.getCurrentThreadCpuTime();
      Throwable thrown = catchThrowable(() -> read.accept(mail));
      long took = threads.getCurrentThreadCpuTime() - start;
      boolean crashed = thrown != null && (!(thrown instanceof Hold) || isFaultOfTheReader(thrown));
      if (took > slowest || crashed) {
        slowest = took;
        Files.write(Path.of("target/fuzz-" + reader + ".eml"), mail);
      }
      assertThat(crashed).as("%s on target/fuzz-%s.eml", thrown, reader).isFalse();
    }
    System.out.printf("%s: %d inputs, the slowest in %d ms%n", reader, round, slowest / 1_000_000);
  }

  /** The readers take what Jakarta Mail throws for damage, so their own faults could hide there. */
  private static boolean isFaultOfTheReader(Throwable hold) {
    return hold.getMessage()
        .matches(
            "(?s)the mail is damaged.*(out of bounds|is null|NoSuchElement|No value present|No match).*");
  }

  private static List<String> seeds(String reader) {
    if (reader.equals("form")) {
      return FormReaderTest.forms().map(form -> (String) form.get()[1]).toList();
    }
    List<String> mails = new ArrayList<>();
    for (String subject : List.of("Re: lead", "Fwd: lead", "Note: lead")) {
      for (String type : List.of("plain", "html")) {
        mails.add(
            Mails.mail("m", Mails.SAMPLE, "Subject: " + subject, "Content-Type: text/" + type));
      }
    }
    return mails;
  }

  /** Pieces are put in, cut out and repeated, now and then very often. */
  private static String damaged(String seed, Random dice) {
    StringBuilder mail =
        new StringBuilder(
            seed.replace(
                Mails.SUBJECT, List.of("Re: a", "Fwd: a", "Note: a", "a").get(dice.nextInt(4))));
    for (int changes = 1 + dice.nextInt(5); changes > 0 && !mail.isEmpty(); changes--) {
      int at = dice.nextInt(mail.length());
      int until = Math.min(mail.length(), at + 1 + dice.nextInt(40));
      String piece =
          dice.nextBoolean()
              ? mail.substring(at, until)
              : dice.ints(1 + dice.nextInt(3), 0, PIECES.size())
                  .mapToObj(PIECES::get)
                  .collect(joining());
      int room = Math.max(1, (LARGEST - mail.length()) / piece.length());
      int times = dice.nextInt(30) == 0 ? Math.min(room, 1 << dice.nextInt(21)) : dice.nextInt(3);
      mail.replace(at, dice.nextBoolean() ? at : until, piece.repeat(times));
    }
    return mail.toString();
  }
}
