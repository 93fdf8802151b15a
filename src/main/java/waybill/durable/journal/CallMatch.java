package waybill.durable.journal;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Sql;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.JournalRows;

/**
 * The result of looking for a call in the journal. With neither an entry nor a doubt, the call is
 * new.
 *
 * @param doubt why the call may be one that was made before, in another form
 */
record CallMatch(@Nullable JournalEntry entry, @Nullable CallDoubt doubt) {
  static final CallMatch NONE = new CallMatch(null, null);

  /**
   * Looks among the entries that no other call of the attempt has taken.
   *
   * @param edited whether an unmet entry may have had an effect before the routes were edited
   */
  static CallMatch find(
      Sql sql,
      JournalRows rows,
      JournalEntry.Identity call,
      @Nullable String apartFromSession,
      BitSet unmet,
      boolean edited) {
    UnaryOperator<List<JournalEntry>> free =
        entries ->
            entries.stream()
                .filter(entry -> unmet.get(entry.ordinal()))
                .sorted(
                    Comparator.comparing((JournalEntry entry) -> !entry.mayBeDoubled())
                        .thenComparing(JournalEntry::ordinal))
                .toList();
    List<JournalEntry> here = free.apply(rows.atPlace(sql, call.place()));
    Optional<JournalEntry> same =
        first(here, entry -> entry.identity().content().equals(call.content()))
            .or(() -> free.apply(rows.withContent(sql, call.content())).stream().findFirst())
            // The routes, line, item and earlier answers are all the same, so this is the same
            // call, and only a time or a random value in it has changed.
            .or(() -> first(here, entry -> entry.identity().site().equals(call.site())));
    if (same.isPresent()) {
      return new CallMatch(same.get(), null);
    }
    List<JournalEntry> ofLine =
        free.apply(rows.atSite(sql, call.site())).stream()
            .filter(entry -> entry.identity().routes().equals(call.routes()))
            .toList();
    Optional<JournalEntry> asked =
        first(
                ofLine,
                entry -> entry.decision() != null || entry.state() == JournalEntry.State.ASKED)
            .filter(entry -> !hadEffect(entry));
    Optional<JournalEntry> known =
        first(ofLine, entry -> differsOnlyInSession(entry, apartFromSession)).or(() -> asked);
    if (known.isPresent()) {
      return new CallMatch(known.get(), null);
    }
    if (here.stream().anyMatch(JournalEntry::mayBeDoubled)
        || ofLine.stream().anyMatch(CallMatch::hadEffect)) {
      return new CallMatch(null, CallDoubt.CHANGED);
    }
    return edited
        ? new CallMatch(null, CallDoubt.EDITED)
        : new CallMatch(ofLine.stream().findFirst().orElse(null), null);
  }

  static boolean differsOnlyInSession(JournalEntry entry, @Nullable String digest) {
    return digest != null && digest.equals(StoredCall.of(entry).apartFromSession());
  }

  private static boolean hadEffect(JournalEntry entry) {
    return entry.state() == JournalEntry.State.DONE || entry.state() == JournalEntry.State.POLLING;
  }

  private static Optional<JournalEntry> first(
      List<JournalEntry> entries, Predicate<JournalEntry> test) {
    return entries.stream().filter(test).findFirst();
  }
}
