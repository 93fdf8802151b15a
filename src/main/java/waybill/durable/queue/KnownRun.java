package waybill.durable.queue;

import java.time.Instant;

/**
 * A run as its key finds it.
 *
 * @param isNew this transaction has started it
 */
public record KnownRun(long id, String flow, RunOrigin origin, Instant createdAt, boolean isNew) {}
