package waybill.durable.journal;

import java.util.ArrayDeque;
import java.util.Deque;

/** An attempt's calls for the history. It keeps the latest, up to a number and a size. */
final class RecordedCalls {
  private static final int MOST_CALLS = 200;
  private static final int MOST_CHARACTERS = 1 << 20;

  private final Deque<String> calls = new ArrayDeque<>();
  private long characters;

  void add(String call) {
    calls.add(call);
    characters += call.length();
    while (calls.size() > MOST_CALLS || (characters > MOST_CHARACTERS && calls.size() > 1)) {
      characters -= calls.remove().length();
    }
  }

  boolean isEmpty() {
    return calls.isEmpty();
  }

  /** A JSON array. */
  String json() {
    return "[" + String.join(",", calls) + "]";
  }
}
