package waybill.app;

/** Why a Waybill is started. All but the service work on a database in memory. */
public enum Purpose {
  /** The service. */
  SERVE,
  /** Builds every route that is on, and starts none. */
  CHECK,
  /** Starts the mailbox routes' flows, with nothing coming in or going out by itself. */
  TRY,
  /** The same, and lets one request out. */
  SEND;

  boolean rehearses() {
    return this == TRY || this == SEND;
  }
}
