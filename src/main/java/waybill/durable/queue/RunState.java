package waybill.durable.queue;

import java.util.List;
import java.util.Locale;
import waybill.durable.db.Row;

/** Where a run stands. A stopping run waits for attempts under way before it ends. */
public enum RunState {
  ACTIVE,
  /**
   * A cancel came while all unfinished steps of the run were running. If they turn out to be its
   * last steps, the run ends as done after all.
   */
  CANCEL_ASKED,
  CANCELLING,
  FAILING,
  DONE,
  CANCELLED,
  FAILED;

  public static final List<String> UNFINISHED =
      List.of("active", "cancel_asked", "cancelling", "failing");

  boolean isStopping() {
    return this == CANCEL_ASKED || this == CANCELLING || this == FAILING;
  }

  public String stored() {
    return name().toLowerCase(Locale.ROOT);
  }

  static RunState from(Row row) {
    return valueOf(row.text("state").toUpperCase(Locale.ROOT));
  }
}
