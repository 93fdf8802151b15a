package waybill.durable.journal;

/**
 * A branch's latest call, if that is a change which has succeeded.
 *
 * @param vouchedFor a person has said that the call arrived, and its reply is what they typed
 * @param replayed the route has got a reply that an earlier attempt had stored
 */
record LastChange(
    CallJournal journal, int ordinal, Call call, boolean replayed, boolean vouchedFor) {
  boolean isDeadEnd() {
    return replayed && !call.terms().repeatable() && !call.terms().followsLook();
  }
}
