package waybill.durable.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;

/** Adds steps to runs, and reads their payloads back. */
public final class StepStore {
  /** Bodies up to this size travel with their claim; larger ones are stored in slices. */
  static final int SLICE = 64 << 10;

  private final Clock clock;

  private final UndoStack undos;
  private final WakeUps wakeUps;

  StepStore(Clock clock, UndoStack undos, WakeUps wakeUps) {
    this.clock = clock;

    this.undos = undos;
    this.wakeUps = wakeUps;
  }

  /** Adds the step to a run that this transaction has locked or made, and gives its id. */
  public long add(Sql sql, long runId, NewStep step, boolean undoing) {
    long id = store(sql, runId, step);
    StaleWords.add(sql, runId);
    enqueue(sql, id, runId, step, undoing);
    if (step.undo() != null) {
      undos.push(sql, runId, id, step.undo());
    }
    return id;
  }

  /** Adds a step that the claim's step has handed off, and records where it came from. */
  long handOff(Sql sql, Claim from, NewStep step) {
    long id = add(sql, from.runId(), step, from.undoing());
    sql.later(id, "insert into hand_off values (?, ?)", id, from.stepId());
    return id;
  }

  private void enqueue(Sql sql, long id, long runId, NewStep step, boolean undoing) {
    String insert =
        "insert into pending (step_id, run_id, name, undoing, state, due_at, cause)"
            + " values (?, ?, ?, ?, ?, ?, ?)";
    if (step.start() instanceof NewStep.Start.Held held) {
      sql.later(id, insert, id, runId, step.name(), undoing, "held", null, held.cause());

    } else if (step.start() instanceof NewStep.Start.AtEndOf end
        && WakeUps.watch(sql, end.runId())) {
      sql.later(id, insert, id, runId, step.name(), undoing, "waiting", null, null);
      WakeUps.await(sql, id, WakeUpKind.END_OF_RUN.signal(end.runId()));
    } else if (step.isJoin()) {
      sql.later(id, insert, id, runId, step.name(), undoing, "waiting", null, null);
      WakeUps.await(sql, id, WakeUpKind.BRANCHES.signal(id));
    } else {
      Duration delay =
          step.start() instanceof NewStep.Start.After after ? after.delay() : Duration.ZERO;
      sql.later(
          id, insert, id, runId, step.name(), undoing, "new", clock.instant().plus(delay), null);
      wakeUps.announce(sql, step.name());
    }
  }

  private long store(Sql sql, long runId, NewStep step) {
    Payload payload = step.payload();
    byte[] body = payload.body();
    boolean sliced = body.length > SLICE;
    long id =
        sql.insert(
            "insert into step (run_id, name, created_at, form, content_type, variables, body_size,"
                + " body) values (?, ?, ?, ?, ?, ?, ?, ?)",
            runId,
            step.name(),
            clock.instant(),
            payload.form().name(),
            payload.contentType(),
            payload.variables(),
            body.length,
            sliced ? null : body);
    storeSlices(sql, id, body);
    return id;
  }

  /** Stores the results of a join's branches as its body. Until then, a join has no body. */
  static void fill(Sql sql, long id, Payload payload) {
    byte[] body = payload.body();
    sql.later(
        id,
        "update step set form = ?, content_type = ?, body_size = ?, body = ? where id = ?",
        payload.form().name(),
        payload.contentType(),
        body.length,
        body.length > SLICE ? null : body,
        id);
    storeSlices(sql, id, body);
  }

  private static void storeSlices(Sql sql, long id, byte[] body) {
    for (int start = 0; body.length > SLICE && start < body.length; start += SLICE) {
      byte[] slice = Arrays.copyOfRange(body, start, Math.min(body.length, start + SLICE));
      sql.later(id, "insert into step_part values (?, ?, ?)", id, start, slice);
    }
  }

  /** Gives the step's payload with its whole body. */
  public Payload payload(Sql sql, long stepId) {
    return find(sql, stepId).orElseThrow();
  }

  /** Like {@link #payload}, but gives nothing if the step has been purged. */
  public Optional<Payload> find(Sql sql, long stepId) {
    record Stored(Payload payload, int size) {}
    return sql.first(
            "select * from step where id = ?",
            row -> new Stored(payloadOf(row), row.count("body_size")),
            stepId)
        .map(
            stored ->
                stored.size() <= SLICE
                    ? stored.payload()
                    : stored.payload().withBody(slices(sql, stepId, stored.size())));
  }

  private byte[] slices(Sql sql, long stepId, int size) {
    ByteBuffer body = ByteBuffer.allocate(size);
    while (body.hasRemaining()) {
      body.put(slice(sql, stepId, body.position()));
    }
    return body.array();
  }

  /**
   * Gives the slice of a step's body that begins at {@code start}, which must be 0 or the end of
   * the previous slice.
   */
  public byte[] slice(Sql sql, long stepId, int start) {
    return sql.first(
            "select coalesce(body, (select bytes from step_part where step_id = ? and start = ?)) as bytes from step where id = ?",
            row -> requireNonNull(row.bytesOrNull("bytes")),
            stepId,
            start,
            stepId)
        .orElseThrow();
  }

  /** The payload in a row of the table step. A body that is stored in slices is left out. */
  public static Payload payloadOf(Row row) {
    return new Payload(
        Payload.Form.valueOf(row.text("form")),
        row.textOrNull("content_type"),
        requireNonNullElse(row.bytesOrNull("body"), new byte[0]),
        row.text("variables"));
  }
}
