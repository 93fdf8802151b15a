package waybill.durable.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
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

  private record Queued(Added added, String state, @Nullable Instant due, @Nullable String cause) {}

  private record Input(Added added, Instant at, String variables) {
    Payload payload() {
      return added.step.payload();
    }
  }

  private static final SetWrite<Input> STEPS =
      new Columns<Input>("step")
          .number("id", each -> each.added.id)
          .number("run_id", each -> each.added.runId)
          .text("name", each -> each.added.step.name())
          .time("created_at", Input::at)
          .text("form", each -> each.payload().form().name())
          .text("content_type", each -> each.payload().contentType())
          .text("variables", Input::variables)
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
    List<Input> inputs = new ArrayList<>();
    List<Queued> rows = new ArrayList<>();
    List<Added> handedOff = new ArrayList<>();
    List<Slice> slices = new ArrayList<>();
    List<WakeUps.Waiter> waiters = new ArrayList<>();
    List<UndoStack.Entry> toUndo = new ArrayList<>();
    for (Added added : steps) {
      NewStep step = added.step;
      Instant now = clock.instant();
      inputs.add(
          new Input(
              added, now, SlicedVariables.forRow(added.id, step.payload().variables(), slices)));
      rows.add(queued(sql, added, now, waiters));
      addSlices(added.id, step.payload().body(), slices);
      sql.writeAll(SLICES, slices);
      slices.clear();
      StaleWords.add(sql, added.runId);
      if (added.from != 0) {
        handedOff.add(added);
      }
      if (step.undo() != null) {
        toUndo.add(new UndoStack.Entry(added.runId, added.id, step.lineage(), step.undo()));
      }
    }
    sql.writeAll(STEPS, inputs);
    sql.writeAll(HAND_OFFS, handedOff);
    sql.writeAll(QUEUE, rows);
    WakeUps.await(sql, waiters);
    undos.push(sql, toUndo);
  }

  private Queued queued(Sql sql, Added added, Instant now, List<WakeUps.Waiter> waiters) {
    NewStep step = added.step;
    if (step.start() instanceof NewStep.Start.Held held) {
      return new Queued(added, "held", null, held.cause());
    } else if (step.start() instanceof NewStep.Start.AtEndOf end
        && WakeUps.watch(sql, end.runId())) {
      waiters.add(new WakeUps.Waiter(added.id, WakeUpKind.END_OF_RUN.signal(end.runId())));
      return new Queued(added, Lane.WAITING.stored(), null, null);
    } else if (step.start() instanceof NewStep.Start.InTurn turn) {
      waiters.add(new WakeUps.Waiter(added.id, turn.line()));
      return new Queued(added, Lane.WAITING.stored(), null, null);
    } else if (step.isJoin()) {
      waiters.add(new WakeUps.Waiter(added.id, WakeUpKind.BRANCHES.signal(added.id)));
      return new Queued(added, Lane.WAITING.stored(), null, null);
    }
    wakeUps.announce(sql, step.name());
    Instant due = step.start() instanceof NewStep.Start.After after ? now.plus(after.delay()) : now;
    return new Queued(added, (step.bulk() ? Lane.BULK : Lane.NEW).stored(), due, null);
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

  /** Gives the step's whole payload. */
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
        .map(stored -> withSlices(sql, stepId, stored.payload(), stored.size()));
  }

  private Payload withSlices(Sql sql, long stepId, Payload inRow, int bodySize) {
    int before = SlicedVariables.bytesOf(inRow.variables());
    Payload payload =
        before == 0
            ? inRow
            : inRow.withVariables(new String(slices(sql, stepId, -before, before), UTF_8));
    return bodySize <= Slice.SIZE ? payload : payload.withBody(slices(sql, stepId, 0, bodySize));
  }

  private byte[] slices(Sql sql, long stepId, int start, int size) {
    ByteBuffer whole = ByteBuffer.allocate(size);
    while (whole.hasRemaining()) {
      whole.put(slice(sql, stepId, start + whole.position()));
    }
    return whole.array();
  }

  /**
   * Gives the slice of a step's body that begins at {@code start}, which must be 0 or the end of
   * the previous slice.
   */
  public byte[] slice(Sql sql, long stepId, int start) {
    return sql.first(
            "select coalesce((select bytes from step_part where step_id = ? and start = ?), body) as bytes from step where id = ?",
            row -> requireNonNull(row.bytesOrNull("bytes")),
            stepId,
            start,
            stepId)
        .orElseThrow();
  }

  /** The payload in a row of the table step. What is stored in slices is left out. */
  public static Payload payloadOf(Row row) {
    return new Payload(
        Payload.Form.valueOf(row.text("form")),
        row.textOrNull("content_type"),
        requireNonNullElse(row.bytesOrNull("body"), new byte[0]),
        row.text("variables"));
  }

  /** Like {@link #payloadOf}, but null if any of it is stored in slices. */
  static @Nullable Payload wholePayloadOf(Row row) {
    Payload payload = payloadOf(row);
    return row.count("body_size") > Slice.SIZE || SlicedVariables.bytesOf(payload.variables()) > 0
        ? null
        : payload;
  }

  /** False for the first step of a run. */
  public static boolean wasHandedOff(Sql sql, long stepId) {
    return sql.exists("select 1 from hand_off where step_id = ?", stepId);
  }
}
