package waybill.durable.journal;

import waybill.durable.queue.JournalEntry;

/** A call as the route makes it now, beside the entry that an earlier attempt stored for it. */
record RepeatedCall(Call call, JournalEntry.Identity identity, JournalEntry entry) {
  /**
   * Whether a call that succeeded is made anew: the route has declared it repeatable and its reply
   * has been forgotten, or an edit of the route has declared that reply a refusal.
   */
  boolean hasNoUseFor(CallResult stored) {
    return entry.decision() != JournalEntry.Decision.ARRIVED
        && ((call.terms().repeatable() && entry.isForgotten())
            || (!entry.identity().routes().equals(identity.routes())
                && stored instanceof CallResult.Replied replied
                && call.terms().isRefusal().test(replied.answer())));
  }

  /** Whether other answers have changed the call in more than its cookies and tokens. */
  boolean sendsOtherValues() {
    return identity.differsFrom(entry.identity())
        && !CallMatch.differsOnlyInSession(entry, call.terms().apartFromSession());
  }
}
