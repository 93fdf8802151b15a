package waybill.durable.queue;

import java.util.Arrays;
import java.util.List;

/**
 * A piece of a large body. Such a body is stored in slices, so that no database buffers it whole.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Slice(long stepId, int ordinal, int start, byte[] whole) {
  static final int SIZE = 64 << 10;

  static void addAll(long stepId, int ordinal, byte[] body, List<Slice> to) {
    for (int start = 0; start < body.length; start += SIZE) {
      to.add(new Slice(stepId, ordinal, start, body));
    }
  }

  byte[] bytes() {
    return Arrays.copyOfRange(whole, start, Math.min(whole.length, start + SIZE));
  }
}
