package waybill.durable.journal;

/**
 * A branch's latest call, if that is a change which has succeeded.
 *
 * @param vouchedFor a person has said that the call arrived, and its reply is what they typed
 * @param replayed the route has got a reply that an earlier attempt had stored
 */
record LastChange(
    CallJournal journal, int ordinal, Call call, boolean replayed, boolean vouchedFor) {
  /** The route has failed on this call's reply. */
  void routeFailed(Exception thrown) {
    if (vouchedFor) {
      journal.askForReply(ordinal);
    }
    if (call.terms().repeatable()) {
      journal.forgetReply(ordinal);
    } else if (replayed && !call.terms().followsLook()) {
      journal.noteDeadEnd(thrown, call.description());
    }
  }
}
