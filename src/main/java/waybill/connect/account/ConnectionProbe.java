package waybill.connect.account;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.Function;
import waybill.base.Causes;

/**
 * A harmless try of something outside, for the {@code check} command.
 *
 * @param settings the ones to look at if it fails
 * @param test returns what it found, or throws
 * @param explain puts a failure into a person's words
 */
public record ConnectionProbe(
    String name, String settings, Callable<String> test, Function<Throwable, String> explain) {
  public ConnectionProbe(String name, String settings, Callable<String> test) {
    this(name, settings, test, Causes::describe);
  }

  /** The try has shown neither that all is well nor that something is wrong. */
  public static class Unsure extends IOException {
    public Unsure(String why) {
      super(why);
    }
  }
}
