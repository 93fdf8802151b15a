package waybill.durable.queue;

import java.util.Arrays;
import java.util.List;

/**
 * A piece of a large body. Such a body is stored in slices, so that no database buffers it whole.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Slice(long stepId, int ordinal, int start, byte[] whole, int from) {
  static final int SIZE = 64 << 10;

  static void addAll(long stepId, int ordinal, byte[] body, List<Slice> to) {
    addAll(stepId, ordinal, body, 0, to);
  }

  static void addAll(long stepId, int ordinal, byte[] whole, int firstStart, List<Slice> to) {
    for (int from = 0; from < whole.length; from += SIZE) {
      to.add(new Slice(stepId, ordinal, firstStart + from, whole, from));
    }
  }

  byte[] bytes() {
    return Arrays.copyOfRange(whole, from, Math.min(whole.length, from + SIZE));
  }
}
