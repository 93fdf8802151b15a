package waybill.store;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Adds steps to runs, reads their payloads back, and makes waiting steps due. */
public final class Steps {
  /** Bodies up to this size travel with their claim; larger ones are stored in slices. */
  static final int SLICE = 64 << 10;

  private final Clock clock;
  private final Problems problems;
  private final UndoStack undos;
  private final List<Consumer<String>> dueListeners = new CopyOnWriteArrayList<>();

  Steps(Clock clock, Problems problems, UndoStack undos) {
    this.undos = undos;
    this.clock = clock;
    this.problems = problems;
  }

  /** The listener hears a step's name after each commit that gave one of them a due time. */
  public void onDue(Consumer<String> listener) {
    dueListeners.add(listener);
  }

  void announce(Sql sql, String name) {
    sql.afterCommit("due:" + name, () -> dueListeners.forEach(listener -> listener.accept(name)));
  }

  void add(Sql sql, long runId, NewStep step, boolean undoing) {
    long id = store(sql, runId, step.name(), step.payload());
    enqueue(sql, id, runId, step);
    if (undoing) {
      sql.update("update pending set undoing = true where step_id = ?", id);
    }
    if (step.undo() != null) {
      undos.push(sql, runId, id, step.undo());
    }
  }

  private void enqueue(Sql sql, long id, long runId, NewStep step) {
    String insert =
        "insert into pending (step_id, run_id, name, state, due_at, wake_on, cause)"
            + " values (?, ?, ?, ?, ?, ?, ?)";
    if (step.start() instanceof NewStep.Start.Held held) {
      sql.update(insert, id, runId, step.name(), "held", null, null, held.cause());
      problems.raise(sql, runId, id, held.cause(), false);
    } else if (step.start() instanceof NewStep.Start.AtEndOf end && watch(sql, end.runId())) {
      sql.update(insert, id, runId, step.name(), "waiting", null, endOf(end.runId()), null);
    } else {
      Duration delay =
          step.start() instanceof NewStep.Start.After after ? after.delay() : Duration.ZERO;
      sql.update(insert, id, runId, step.name(), "new", clock.instant().plus(delay), null, null);
      announce(sql, step.name());
    }
  }

  static boolean watch(Sql sql, long runId) {
    return sql.update("update run set watched = true where id = ? and ended_at is null", runId) > 0;
  }

  /** The signal of a watched run's end. */
  public static String endOf(long runId) {
    return "ended:" + runId;
  }

  private long store(Sql sql, long runId, String name, Payload payload) {
    byte[] body = payload.body();
    boolean sliced = body.length > SLICE;
    long id =
        sql.insert(
            "insert into step (run_id, name, created_at, form, content_type, variables, body_size,"
                + " body) values (?, ?, ?, ?, ?, ?, ?, ?)",
            runId,
            name,
            clock.instant(),
            payload.form().name(),
            payload.contentType(),
            payload.variables(),
            body.length,
            sliced ? null : body);
    for (int start = 0; sliced && start < body.length; start += SLICE) {
      byte[] slice = Arrays.copyOfRange(body, start, Math.min(body.length, start + SLICE));
      sql.update("insert into step_part values (?, ?, ?)", id, start, slice);
    }
    return id;
  }

  /** What the step was handed, whole. */
  public Payload payload(Sql sql, long stepId) {
    record Stored(Payload payload, int size) {}
    Stored stored =
        sql.first(
                "select * from step where id = ?",
                row -> new Stored(payloadOf(row), row.count("body_size")),
                stepId)
            .orElseThrow();
    if (stored.size() <= SLICE) {
      return stored.payload();
    }
    ByteBuffer body = ByteBuffer.allocate(stored.size());
    while (body.hasRemaining()) {
      body.put(
          sql.first(
                  "select bytes from step_part where step_id = ? and start = ?",
                  row -> requireNonNull(row.bytesOrNull("bytes")),
                  stepId,
                  body.position())
              .orElseThrow());
    }
    return stored.payload().withBody(body.array());
  }

  static Payload payloadOf(Row row) {
    return new Payload(
        Payload.Form.valueOf(row.text("form")),
        row.textOrNull("content_type"),
        requireNonNullElse(row.bytesOrNull("body"), new byte[0]),
        row.text("variables"));
  }

  /** The steps that wait for the signal, oldest first, from after the given step. */
  public List<Long> awaiting(Sql sql, String signal, long after, int most) {
    return sql.list(
        "select step_id from pending where wake_on = ? and step_id > ?"
            + " order by wake_on, step_id limit ?",
        row -> row.number("step_id"),
        signal,
        after,
        most);
  }

  /** Those of the steps that are due, in a flow that is not paused, and perhaps the running too. */
  public List<Long> underWay(Sql sql, List<Long> stepIds, boolean runningToo) {
    return stepIds.stream()
        .filter(
            id ->
                sql.exists(
                    "select 1 from pending where step_id = ?"
                        + " and (state = 'waiting' and due_at <= ? or state = 'running' and ?)",
                    id,
                    clock.instant(),
                    runningToo))
        .toList();
  }

  /** The newest step that waits for the signal and has had no attempt, if any. */
  public List<Long> newestUntried(Sql sql, String signal) {
    return sql.list(
        "select step_id from pending where wake_on = ? and attempts = 0"
            + " order by wake_on desc, step_id desc limit 1",
        row -> row.number("step_id"),
        signal);
  }

  /** Makes the oldest steps that wait for the signal due, and gives their number. */
  public int signal(Sql sql, String signal, int most) {
    List<Long> waiting = awaiting(sql, signal, 0, most);
    wake(sql, signal, waiting);
    return waiting.size();
  }

  /** Makes these steps due, if they still wait for the signal. */
  public void wake(Sql sql, String signal, List<Long> stepIds) {
    for (long id : stepIds) {
      sql.first("select name from pending where step_id = ?", row -> row.text("name"), id)
          .ifPresent(name -> announce(sql, name));
      sql.update(
          "update pending set due_at = ?, wake_on = null where step_id = ? and wake_on = ?",
          clock.instant(),
          id,
          signal);
    }
  }

  /** The names of all unfinished steps. Each costs one index lookup, however long the queue. */
  public static List<String> pendingNames(Sql sql) {
    List<String> names = new ArrayList<>();
    // Not "name > ?": H2 would step over every row of that name. No name holds a space.
    String query = "select name from pending where name >= ? order by name limit 1";
    for (Optional<String> next = sql.first(query, row -> row.text("name"), "");
        next.isPresent();
        next = sql.first(query, row -> row.text("name"), next.get() + " ")) {
      names.add(next.get());
    }
    return names;
  }

  /** The runs that have a held step, newest first. */
  static SortedSet<Long> heldRuns(Sql sql) {
    SortedSet<Long> runs = new TreeSet<>(Comparator.reverseOrder());
    for (String name : pendingNames(sql)) {
      runs.addAll(
          sql.list(
              "select run_id from pending where name = ? and state = 'held'",
              row -> row.number("run_id"),
              name));
    }
    return runs;
  }

  /** Whether a step of that name is unfinished after a failure. */
  public boolean isFailing(Sql sql, String name) {
    return sql.exists("select 1 from pending where name = ? and cause is not null limit 1", name);
  }
}
