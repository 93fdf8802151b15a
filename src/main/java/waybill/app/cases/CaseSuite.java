package waybill.app.cases;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TimeZone;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import waybill.app.SiteLoader;
import waybill.app.Waybill;
import waybill.base.Plural;
import waybill.base.settings.Misconfigured;

/**
 * Runs files of cases. A process can start Camel only once, so each further set of settings gets a
 * process of its own.
 *
 * @param program the command that starts this program, without its arguments
 */
public record CaseSuite(
    SiteLoader installation, PrintStream out, boolean crash, Supplier<List<String>> program) {
  /**
   * Prints each case's result, writes the JUnit report if there is a file for it, and returns
   * whether all have passed.
   */
  public boolean run(List<Path> places, @Nullable Path junit, boolean sumUp)
      throws IOException, InterruptedException {
    List<List<CaseFile>> groups =
        List.copyOf(
            CaseFile.under(places).stream()
                .collect(
                    Collectors.groupingBy(CaseFile::setup, LinkedHashMap::new, Collectors.toList()))
                .values());
    JunitReport report = new JunitReport();
    runHere(groups.get(0), report);
    for (List<CaseFile> files : groups.subList(1, groups.size())) {
      runApart(files, report);
    }
    if (junit != null) {
      report.write(junit);
    }
    if (sumUp) {
      out.println(
          "\n"
              + (report.cases() - report.failures())
              + " of "
              + Plural.of(report.cases(), "case")
              + " passed.");
    }
    return report.failures() == 0;
  }

  private void runHere(List<CaseFile> files, JunitReport report) {
    CaseFile.Setup setup = files.get(0).setup();
    TimeZone.setDefault(TimeZone.getTimeZone(setup.zone()));
    try {
      CaseBench bench = CaseBench.start(installation, setup.settings());
      try (Waybill waybill = bench.stage().waybill()) {
        for (CaseFile file : files) {
          out.println(file.path());
          file.cases().forEach(each -> play(bench, file.path(), each, report));
        }
      }
    } catch (Misconfigured e) {
      out.println(files.get(0).path());
      note(
          report,
          files.get(0).path(),
          "Starting with its settings",
          System.nanoTime(),
          String.valueOf(e.getMessage()).lines().toList(),
          "");
    }
  }

  private void play(CaseBench bench, Path file, CaseEntry testCase, JunitReport report) {
    CasePlayer player = new CasePlayer(bench, file, testCase);
    long start = System.nanoTime();
    List<String> differences;
    String remark = "";
    try {
      differences = player.check();
      if (crash && differences.isEmpty()) {
        CasePlayer.Crashes crashes = player.crash();
        differences = crashes.differences();
        remark =
            " ("
                + Plural.of(crashes.faults(), "fault")
                + (crashes.asked() == 0
                    ? ""
                    : "; after " + crashes.asked() + " a person had to decide")
                + ")";
      }
    } catch (Misconfigured e) {
      differences = List.of("The case cannot be played: " + e.getMessage());
    }
    note(report, file, testCase.required("name"), start, differences, remark);
  }

  private void note(
      JunitReport report,
      Path file,
      String name,
      long startNanos,
      List<String> differences,
      String remark) {
    report.add(file, name, Duration.ofNanos(System.nanoTime() - startNanos), differences);
    out.println((differences.isEmpty() ? "  ok    " : "  FAIL  ") + name + remark);
    differences.forEach(line -> out.println("          " + line));
  }

  private void runApart(List<CaseFile> files, JunitReport report)
      throws IOException, InterruptedException {
    Path part = Files.createTempFile("waybill", ".xml");
    try {
      List<String> command = new ArrayList<>(program.get());
      command.addAll(
          List.of("test", "--part", "--crash=" + crash, "--junit", part.toString(), "--"));
      files.forEach(file -> command.add(file.path().toString()));
      int status = new ProcessBuilder(command).inheritIO().start().waitFor();
      if (Files.size(part) == 0) {
        note(
            report,
            files.get(0).path(),
            "Running its cases",
            System.nanoTime(),
            List.of("Their process ended with the status " + status + "."),
            "");
      } else {
        report.addAll(part);
      }
    } finally {
      Files.delete(part);
    }
  }
}
