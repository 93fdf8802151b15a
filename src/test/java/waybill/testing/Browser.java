package waybill.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static waybill.testing.Patience.eventuallyDespite;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Real Chromium, headless. Without one on the PATH the test is skipped, but never in CI. */
public final class Browser implements AutoCloseable {
  private final ChromeDriver driver;

  public Browser() {
    Optional<File> chromedriver = onPath("chromedriver");
    assumeTrue(
        chromedriver.isPresent() || System.getenv("CI") != null, "chromedriver is not on the PATH");
    ChromeOptions options = new ChromeOptions();
    onPath("chromium").ifPresent(options::setBinary);
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-dev-shm-usage",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(chromedriver.orElseThrow())
                .build(),
            options);
    screen(1200, 800, false);
  }

  private static Optional<File> onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst();
  }

  public void screen(int width, int height, boolean dark) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", width < 600));
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of(
            "features",
            List.of(Map.of("name", "prefers-color-scheme", "value", dark ? "dark" : "light"))));
  }

  public void open(String url) {
    driver.get(url);
  }

  public String text() {
    return (String) driver.executeScript("return document.body.innerText");
  }

  public void awaitText(String... parts) {
    eventuallyDespite(WebDriverException.class, () -> assertThat(text()).contains(parts));
  }

  public void type(String field, String text) {
    WebElement input = driver.findElement(By.name(field));
    if (!"file".equals(input.getDomAttribute("type"))) {
      input.clear();
    }
    input.sendKeys(text);
  }

  /** Presses the first button or link whose text starts so, and waits for the next page. */
  public void press(String label) {
    assertThat(text()).contains(label);
    driver.executeScript("window.left = true");
    By control = By.xpath("(//button|//a)[starts-with(normalize-space(), '" + label + "')]");
    // A live part can be replaced, or the page left, between two of the driver's commands.
    eventuallyDespite(
        StaleElementReferenceException.class, () -> driver.findElement(control).click());
    eventuallyDespite(
        WebDriverException.class,
        () ->
            assertThat(
                    driver.executeScript(
                        "return !window.left && document.readyState == 'complete'"))
                .isEqualTo(true));
  }

  public Object script(String script) {
    return driver.executeScript(script);
  }

  /** Checks that the page fits the screen's width, and saves a picture under target/screenshots. */
  public void picture(String name) throws IOException {
    Files.write(
        Files.createDirectories(Path.of("target/screenshots")).resolve(name + ".png"),
        driver.getScreenshotAs(OutputType.BYTES));
    assertThat(
            script(
                "return document.documentElement.scrollWidth <= screen.width || screen.width >= 600"))
        .as("%s fits", name)
        .isEqualTo(true);
  }

  @Override
  public void close() {
    driver.quit();
  }
}
