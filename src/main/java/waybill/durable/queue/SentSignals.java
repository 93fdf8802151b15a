package waybill.durable.queue;

import static java.util.Objects.requireNonNull;

import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;

/**
 * The signals that routes, callers and Waybill itself send. Each is kept, and each run that awaits
 * its key gets it once. A run's cursor says how far it has got through the signals of a key.
 */
public final class SentSignals {
  private static final int SIGNALS_A_ROUND = 200;
  private static final int WAITERS_A_ROUND = 2000;
  private static final int SMALL_BODY = 1024;
  private static final int SMALL_BODIES = 2000;

  private final Clock clock;
  private final WakeUps wakeUps;
  private volatile Runnable bell = () -> {};

  SentSignals(Clock clock, WakeUps wakeUps) {
    this.clock = clock;
    this.wakeUps = wakeUps;
  }

  /** The listener runs after each commit that gives {@link #spread} work. */
  public void onSent(Runnable listener) {
    bell = listener;
  }

  void send(Sql sql, NewSignal signal, @Nullable String request) {
    String flows = signal.flows() == null ? null : "," + String.join(",", signal.flows()) + ",";
    insert(sql, signal.key(), signal.body(), flows, request);
  }

  /**
   * Sends a signal with a {@link WakeUpKind#reservedKey}, which is kept until that run has ended.
   */
  public void sendReserved(Sql sql, String key, long runId) {
    keepFor(sql, runId, key);
    insert(sql, key, new Payload(Payload.Form.NONE, null, new byte[0], "{}"), null, null);
  }

  private void insert(
      Sql sql, String key, Payload body, @Nullable String flows, @Nullable String request) {
    lock(sql);
    sql.later(
        "insert into sent_signal (signal_key, sent_at, flows, request, form, content_type, body, woken_to) values (?, ?, ?, ?, ?, ?, ?, 0)",
        key,
        clock.instant(),
        flows,
        request,
        body.form().name(),
        body.contentType(),
        body.body());
    sql.afterCommit(SentSignals.class, bell);
  }

  /**
   * Sends the signal, unless the request with that id has already sent one. Gives false if that
   * earlier signal had a different body.
   */
  public boolean sendOnce(Sql sql, NewSignal signal, String request) {
    Optional<Payload> known =
        sql.first("select * from sent_signal where request = ?", SentSignals::body, request);
    if (known.isEmpty()) {
      send(sql, signal, request);
    }
    return known.map(body -> Arrays.equals(body.body(), signal.body().body())).orElse(true);
  }

  public boolean anyToSpread(Sql sql) {
    return sql.exists("select 1 from sent_signal where woken_to >= 0 limit 1");
  }

  /**
   * Wakes as many of the new signals' waiters as one transaction can hold. Only one step of a run
   * can get a signal, so only one is woken, unless the key is reserved.
   */
  public void spread(Sql sql) {
    record Spreading(long id, String key, long wokenTo) {}
    record Waiter(long stepId, long runId) {}
    lock(sql);
    List<Spreading> open =
        sql.list(
            "select id, signal_key, woken_to from sent_signal where woken_to >= 0 order by woken_to limit ?",
            row -> new Spreading(row.number("id"), row.text("signal_key"), row.number("woken_to")),
            SIGNALS_A_ROUND);
    int most = WAITERS_A_ROUND / Math.max(1, open.size());
    Map<Spreading, Supplier<List<Waiter>>> waiters = new LinkedHashMap<>();
    for (Spreading each : open) {
      waiters.put(
          each,
          sql.soon(
              "select step_id, (select run_id from pending where pending.step_id = waiter.step_id) as run_id"
                  + " from waiter where wake_on = ? and step_id > ? order by wake_on, step_id limit ?",
              row -> new Waiter(row.number("step_id"), row.number("run_id")),
              WakeUpKind.ofKey(each.key()),
              each.wokenTo(),
              most));
    }
    Set<Long> woken = new HashSet<>();
    waiters.forEach(
        (each, found) -> {
          List<Waiter> page = found.get();
          Set<Long> runs = new HashSet<>();
          List<Long> steps =
              page.stream()
                  .filter(step -> !woken.contains(step.stepId()))
                  .filter(step -> runs.add(step.runId()) || WakeUpKind.isReserved(each.key()))
                  .map(Waiter::stepId)
                  .toList();
          woken.addAll(steps);
          wakeUps.wake(sql, WakeUpKind.ofKey(each.key()), steps);
          sql.later(
              "update sent_signal set woken_to = ? where id = ?",
              page.size() < most ? null : page.get(most - 1).stepId(),
              each.id());
        });
  }

  /** Wakes the steps of the claim's run that await the key, if a signal is there for them. */
  public void wakeRun(Sql sql, Claim claim, String key) {
    if (expect(sql, claim, key).isPresent()) {
      wakeUps.wake(
          sql,
          WakeUpKind.ofKey(key),
          PendingStep.of(sql, claim.runId()).stream()
              .filter(step -> step.state().equals("waiting"))
              .map(PendingStep::stepId)
              .toList());
    }
  }

  /**
   * Orders the start and the end of a wait against {@link #spread} on another node. Otherwise a
   * step and its signal could each look for the other before the other's commit. Senders take the
   * lock too, so that signals commit in the order of their ids, and no cursor passes one by.
   */
  private static void lock(Sql sql) {
    sql.deferred(
        LockTaken.class,
        () -> {
          sql.lock("signals");
          return new LockTaken();
        });
  }

  /** Marks a transaction that has the lock, so that it asks for it only once. */
  private record LockTaken() implements Sql.Deferred {
    @Override
    public void write(Sql sql) {
      // The commit itself frees the lock.
    }
  }

  /** The oldest signal with that key which the claim's run may have, and has not had. */
  public static Optional<Long> next(Sql sql, Claim claim, String key) {
    return sql.first(
        "select id from sent_signal where signal_key = ? and (flows is null or position(? in flows) > 0)"
            + " and id > coalesce((select signal_id from signal_cursor c where c.run_id = ? and c.signal_key = ?), 0)"
            + " order by signal_key, id limit 1",
        row -> row.number("id"),
        key,
        "," + claim.flow() + ",",
        claim.runId(),
        key);
  }

  /** Like {@link #next}, and has the key's signals kept until the run ends. */
  public static Optional<Long> expect(Sql sql, Claim claim, String key) {
    keepFor(sql, claim.runId(), key);
    return next(sql, claim, key);
  }

  /** Like {@link #expect}, and the run has then had the signal. A reserved one is never used up. */
  public static Optional<Long> take(Sql sql, Claim claim, String key) {
    Optional<Long> signal = expect(sql, claim, key);
    if (signal.isPresent() && !WakeUpKind.isReserved(key)) {
      sql.later(
          "update signal_cursor set signal_id = ? where run_id = ? and signal_key = ?",
          signal.get(),
          claim.runId(),
          key);
    }
    return signal;
  }

  private static void keepFor(Sql sql, long runId, String key) {
    lock(sql);
    sql.later(
        "insert into signal_cursor select ?, ?, 0"
            + " where not exists (select 1 from signal_cursor where run_id = ? and signal_key = ?)",
        runId,
        key,
        runId,
        key);
  }

  /** A run that starts again from its input gets its signals again. */
  static void rewind(Sql sql, long runId) {
    sql.update("update signal_cursor set signal_id = 0 where run_id = ?", runId);
  }

  /** The bodies of those of the signals that are small, up to a bound on memory. */
  public static Map<Long, Payload> smallBodies(Sql sql, List<Long> ids) {
    return sql.soonBy(
            "id",
            "select * from sent_signal where id = any(?) and octet_length(body) <= ?",
            SentSignals::body,
            Sql.ids(ids.stream().limit(SMALL_BODIES)),
            SMALL_BODY)
        .get();
  }

  public static Optional<Payload> body(Sql sql, long id) {
    return sql.first("select * from sent_signal where id = ?", SentSignals::body, id);
  }

  private static Payload body(Row row) {
    return new Payload(
        Payload.Form.valueOf(row.text("form")),
        row.textOrNull("content_type"),
        requireNonNull(row.bytesOrNull("body")),
        "{}");
  }

  /** Removes the given signals, except those whose key an unfinished run has awaited. */
  public static void removeUnneeded(Sql sql, List<Long> ids) {
    lock(sql);
    sql.update(
        "delete from sent_signal where id = any(?) and not exists (select 1 from signal_cursor"
            + " where signal_cursor.signal_key = sent_signal.signal_key and (select ended_at from run where run.id = run_id) is null)",
        Sql.ids(ids.stream()));
  }

  /** A signal that a run has got. */
  public record Got(String key, Instant at, Payload body) {}

  /** The signals that callers of the API have sent, and that this run has got. */
  public static List<Got> fromCallers(Sql sql, long runId) {
    return sql.list(
        "select s.* from signal_cursor c join sent_signal s on s.signal_key = c.signal_key and s.id <= c.signal_id"
            + " where c.run_id = ? and request is not null and (flows is null"
            + " or position((select ',' || flow || ',' from run where run.id = c.run_id) in flows) > 0) order by s.id",
        row -> new Got(row.text("signal_key"), row.time("sent_at"), body(row)),
        runId);
  }
}
