package waybill.durable.queue;

import waybill.durable.db.Sql;

/** A feature's say in who may decide a question. Without one, the person who has it may. */
public interface DecisionRights {
  /** Whether the person who has the question may decide it. Asked in the decision's transaction. */
  default boolean allow(Sql sql, long askId) {
    return true;
  }

  /** Takes the question from its person, if they may not decide it. */
  default void review(long askId) {}
}
