package waybill.durable.journal;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.apache.camel.util.ObjectHelper;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;
import waybill.durable.queue.JournalRows;

/** The replies on which an attempt's route has failed, and what follows for the next attempt. */
final class BlamedReplies {
  /** The keys are weak, because a route may catch any number of failures. */
  private final Map<Throwable, LastChange> byFailure = new WeakHashMap<>();

  private final BitSet forgotten = new BitSet();
  private boolean forgetsAll;
  private @Nullable LastChange fatal;

  /** The route has failed on this call's reply. A handler may still catch the failure. */
  synchronized void blame(LastChange change, Exception failure) {
    byFailure.putIfAbsent(failure, change);
    if (change.call().terms().repeatable()) {
      forgotten.set(change.ordinal());
    }
  }

  /** If the attempt fails, the next makes all repeatable calls anew. */
  synchronized void forgetAll() {
    forgetsAll = true;
  }

  /**
   * Notes the failure that ends the attempt. Gives the call whose stored reply has led to it, if
   * every later attempt would get that reply too.
   */
  synchronized Optional<String> endWith(Throwable failure) {
    for (Throwable cause : ObjectHelper.createExceptionIterable(failure)) {
      fatal = byFailure.getOrDefault(cause, fatal);
    }
    return Optional.ofNullable(byFailure.get(failure))
        .filter(LastChange::isDeadEnd)
        .map(change -> change.call().description());
  }

  /**
   * The write for a failed attempt. If it is held, a person may correct a reply that they typed.
   */
  synchronized Consumer<Sql> write(JournalRows rows, boolean held) {
    if (held && fatal != null && fatal.vouchedFor()) {
      int ordinal = fatal.ordinal();
      return sql -> rows.askAgain(sql, ordinal);
    }
    int[] ordinals = forgotten.stream().toArray();
    return forgetsAll
        ? sql -> JournalRows.forgetReplies(sql, List.of(rows.stepId()))
        : sql -> rows.forgetReplies(sql, ordinals);
  }
}
