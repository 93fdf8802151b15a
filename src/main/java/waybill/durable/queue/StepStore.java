package waybill.durable.queue;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Columns;
import waybill.durable.db.Row;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/** Adds steps to runs, and reads their payloads back. */
public final class StepStore {
  /** A step to store, under an id from {@link #newIds}. {@code from} has handed it off, or is 0. */
  record Added(long id, long runId, NewStep step, boolean undoing, long from) {}

  private record Queued(
      Added added, Instant at, String state, @Nullable Instant due, @Nullable String cause) {
    Payload payload() {
      return added.step.payload();
    }
  }

  private static final SetWrite<Queued> STEPS =
      new Columns<Queued>("step")
          .number("id", each -> each.added.id)
          .number("run_id", each -> each.added.runId)
          .text("name", each -> each.added.step.name())
          .time("created_at", Queued::at)
          .text("form", each -> each.payload().form().name())
          .text("content_type", each -> each.payload().contentType())
          .text("variables", each -> each.payload().variables())
          .count("body_size", each -> each.payload().body().length)
          .bytes("body", each -> unlessSliced(each.payload().body()))
          .insert();
  private static final SetWrite<Queued> QUEUE =
      new Columns<Queued>("pending")
          .number("step_id", each -> each.added.id)
          .number("run_id", each -> each.added.runId)
          .text("name", each -> each.added.step.name())
          .flag("undoing", each -> each.added.undoing)
          .number("lineage", each -> each.added.step.lineage())
          .text("state", Queued::state)
          .time("due_at", Queued::due)
          .text("cause", Queued::cause)
          .insert();
  private static final SetWrite<Added> HAND_OFFS =
      new Columns<Added>("hand_off")
          .number("step_id", Added::id)
          .number("from_step", Added::from)
          .insert();
  private static final SetWrite<Slice> SLICES =
      new Columns<Slice>("step_part")
          .number("step_id", Slice::stepId)
          .count("start", Slice::start)
          .bytes("bytes", Slice::bytes)
          .insert();

  private final Clock clock;

  private final UndoStack undos;
  private final WakeUps wakeUps;

  StepStore(Clock clock, UndoStack undos, WakeUps wakeUps) {
    this.clock = clock;

    this.undos = undos;
    this.wakeUps = wakeUps;
  }

  /** Ids for steps. Draw them after the lock of their runs, so that a run's ids rise. */
  static LongSupplier newIds(Sql sql, int most) {
    return sql.newIds("step", most);
  }

  /** Adds the step to a run that this transaction has locked or made. */
  public void add(Sql sql, long runId, NewStep step, boolean undoing) {
    addAll(sql, List.of(new Added(newIds(sql, 1).getAsLong(), runId, step, undoing, 0)));
  }

  void addAll(Sql sql, List<Added> steps) {
    List<Queued> rows = new ArrayList<>();
    List<Added> handedOff = new ArrayList<>();
    List<Slice> slices = new ArrayList<>();
    List<WakeUps.Waiter> waiters = new ArrayList<>();
    List<UndoStack.Entry> toUndo = new ArrayList<>();
    for (Added added : steps) {
      NewStep step = added.step;
      rows.add(queued(sql, added, waiters));
      addSlices(added.id, step.payload().body(), slices);
      StaleWords.add(sql, added.runId);
      if (added.from != 0) {
        handedOff.add(added);
      }
      if (step.undo() != null) {
        toUndo.add(new UndoStack.Entry(added.runId, added.id, step.lineage(), step.undo()));
      }
    }
    sql.writeAll(STEPS, rows);
    sql.writeAll(SLICES, slices);
    sql.writeAll(HAND_OFFS, handedOff);
    sql.writeAll(QUEUE, rows);
    WakeUps.await(sql, waiters);
    undos.push(sql, toUndo);
  }

  private Queued queued(Sql sql, Added added, List<WakeUps.Waiter> waiters) {
    NewStep step = added.step;
    Instant now = clock.instant();
    if (step.start() instanceof NewStep.Start.Held held) {
      return new Queued(added, now, "held", null, held.cause());
    } else if (step.start() instanceof NewStep.Start.AtEndOf end
        && WakeUps.watch(sql, end.runId())) {
      waiters.add(new WakeUps.Waiter(added.id, WakeUpKind.END_OF_RUN.signal(end.runId())));
      return new Queued(added, now, Lane.WAITING.stored(), null, null);
    } else if (step.start() instanceof NewStep.Start.InTurn turn) {
      waiters.add(new WakeUps.Waiter(added.id, turn.line()));
      return new Queued(added, now, Lane.WAITING.stored(), null, null);
    } else if (step.isJoin()) {
      waiters.add(new WakeUps.Waiter(added.id, WakeUpKind.BRANCHES.signal(added.id)));
      return new Queued(added, now, Lane.WAITING.stored(), null, null);
    }
    wakeUps.announce(sql, step.name());
    Instant due = step.start() instanceof NewStep.Start.After after ? now.plus(after.delay()) : now;
    return new Queued(added, now, (step.bulk() ? Lane.BULK : Lane.NEW).stored(), due, null);
  }

  /** Stores the results of a join's branches as its body. Until then, a join has no body. */
  static void fill(Sql sql, long id, Payload payload) {
    byte[] body = payload.body();
    sql.later(
        "update step set form = ?, content_type = ?, body_size = ?, body = ? where id = ?",
        payload.form().name(),
        payload.contentType(),
        body.length,
        unlessSliced(body),
        id);
    List<Slice> slices = new ArrayList<>();
    addSlices(id, body, slices);
    sql.writeAll(SLICES, slices);
  }

  /** A small body is in its step's row, and travels with the claim. */
  private static byte @Nullable [] unlessSliced(byte[] body) {
    return body.length > Slice.SIZE ? null : body;
  }

  private static void addSlices(long id, byte[] body, List<Slice> to) {
    if (body.length > Slice.SIZE) {
      Slice.addAll(id, 0, body, to);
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
                stored.size() <= Slice.SIZE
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

  /** False for the first step of a run. */
  public static boolean wasHandedOff(Sql sql, long stepId) {
    return sql.exists("select 1 from hand_off where step_id = ?", stepId);
  }
}
