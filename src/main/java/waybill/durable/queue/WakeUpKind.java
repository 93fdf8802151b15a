package waybill.durable.queue;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kinds of signal that a step waits for, apart from a gate's. Their prefixes are stored. */
public enum WakeUpKind {
  SIGNAL("signal:", "the signal %s"),
  DECISION("decided:", "an approver's decision"),
  BRANCHES("joined:", "its branches"),
  END_OF_RUN("ended:", "the end of run %s"),
  TURN("turn:", "the end of the earlier runs with its value"),
  RESUME("resumed:", "the flow %s to be resumed");

  private final String prefix;
  private final String words;

  WakeUpKind(String prefix, String words) {
    this.prefix = prefix;
    this.words = words;
  }

  /** The signal of this kind for one key, question, step, run or flow. */
  public String signal(Object subject) {
    return prefix + subject;
  }

  /**
   * The key of a signal that only Waybill sends, and that ends every wait for it. It begins with a
   * space, which no key of a route or a caller does.
   */
  public String reservedKey(Object subject) {
    return " " + signal(subject);
  }

  public static boolean isReserved(String key) {
    return key.startsWith(" ");
  }

  /** What a step waits for when it awaits a sent signal with that key. */
  public static String ofKey(String key) {
    return isReserved(key) ? key.substring(1) : SIGNAL.signal(key);
  }

  /** Whether the text is one that {@link #describe} gives for a signal of this kind. */
  public boolean isDescribedAs(@Nullable String text) {
    return text != null && text.startsWith(words.replaceFirst("%s.*", ""));
  }

  /** What a step with that signal waits for, in a person's words. */
  public static Optional<String> describe(String signal) {
    return Stream.of(values())
        .filter(kind -> signal.startsWith(kind.prefix))
        .findAny()
        .map(kind -> kind.words.replace("%s", signal.substring(kind.prefix.length())));
  }
}
