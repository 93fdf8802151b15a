package waybill.durable.queue;

/**
 * The states from which steps are claimed. Each lane gets its own share of a batch of claims, so
 * that no kind of work starves another.
 */
public enum Lane {
  NEW("new"),
  /** New steps that come from a large fan-out, such as the rows of a sheet. */
  BULK("bulk"),
  WAITING("waiting"),
  RETRYING("retrying");

  private final String stored;

  Lane(String stored) {
    this.stored = stored;
  }

  public String stored() {
    return stored;
  }

  /** Whether its steps have never been claimed. */
  boolean isUntried() {
    return this == NEW || this == BULK;
  }
}
