package waybill.app.cases;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.parser.Parser;
import waybill.base.Causes;

/** The results of the cases, as the XML of a JUnit report. */
final class JunitReport {
  private final Document xml =
      Jsoup.parse(
          "<?xml version=\"1.0\" encoding=\"UTF-8\"?><testsuites></testsuites>",
          Parser.xmlParser());
  private final Element all = xml.expectFirst("testsuites");

  /** A case has passed if there are no differences. */
  void add(Path file, String name, Duration took, List<String> differences) {
    Element suite =
        all.children().stream()
            .filter(each -> each.attr("name").equals(file.toString()))
            .findAny()
            .orElseGet(() -> all.appendElement("testsuite").attr("name", file.toString()));
    Element result =
        suite
            .appendElement("testcase")
            .attr("classname", String.valueOf(file.getFileName()))
            .attr("name", Causes.line(name))
            .attr("time", BigDecimal.valueOf(took.toMillis(), 3).toPlainString());
    if (!differences.isEmpty()) {
      result
          .appendElement("failure")
          .attr("message", Causes.line(differences.get(0)))
          .text(String.join("\n", differences).replaceAll("[\\p{Cc}&&[^\\n]]", " "));
    }
  }

  /** Adds the results that another process has written. */
  void addAll(Path report) throws IOException {
    all.appendChildren(
        Jsoup.parse(Files.readString(report), Parser.xmlParser()).getElementsByTag("testsuite"));
  }

  int cases() {
    return all.getElementsByTag("testcase").size();
  }

  int failures() {
    return all.getElementsByTag("failure").size();
  }

  void write(Path file) throws IOException {
    for (Element each : Stream.concat(Stream.of(all), all.children().stream()).toList()) {
      each.attr("tests", String.valueOf(each.getElementsByTag("testcase").size()))
          .attr("failures", String.valueOf(each.getElementsByTag("failure").size()));
    }
    Files.createDirectories(requireNonNull(file.toAbsolutePath().getParent()));
    Files.writeString(file, xml.outerHtml() + "\n");
  }
}
