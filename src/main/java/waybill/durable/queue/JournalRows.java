package waybill.durable.queue;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import waybill.durable.db.Sql;

/** The stored journal of one step. */
public record JournalRows(long stepId) {
  /** The SQL for {@link JournalEntry#mayBeDoubled}. */
  private static final String MAY_BE_DOUBLED =
      "(state in ('unknown', 'asked', 'polling', 'done') or (state = 'unclear' and call_key is not null))";

  private static final int ROWS_A_SWEEP = 500;
  private static final int SLICES_A_SWEEP = 64;

  /** Gives the highest ordinal plus one, or 0 if the journal is empty. */
  public int size(Sql sql) {
    return sql.count(
        "select coalesce(max(ordinal) + 1, 0) as n from journal where step_id = ?", stepId);
  }

  /**
   * Gives the ordinals of the entries that were written under another version of the routes, and
   * whose effect could be doubled.
   */
  public BitSet ofOtherRoutes(Sql sql, String routes) {
    BitSet found = new BitSet();
    sql.list(
            "select ordinal from journal where step_id = ? and routes <> ? and " + MAY_BE_DOUBLED,
            row -> row.count("ordinal"),
            stepId,
            routes)
        .forEach(found::set);
    return found;
  }

  /** The waits and ids, oldest first. */
  public List<JournalEntry> placed(Sql sql) {
    return sql.list(
        "select * from journal where step_id = ? and state in ('wait', 'id') order by step_id, ordinal",
        JournalEntry::from,
        stepId);
  }

  public List<JournalEntry> withContent(Sql sql, String content) {
    return with(sql, "content", content);
  }

  public List<JournalEntry> atPlace(Sql sql, String place) {
    return with(sql, "place", place);
  }

  public List<JournalEntry> atSite(Sql sql, String site) {
    return with(sql, "site", site);
  }

  private List<JournalEntry> with(Sql sql, String column, String digest) {
    return sql.list(
        "select * from journal where step_id = ? and " + column + " = ?",
        JournalEntry::from,
        stepId,
        digest);
  }

  public byte[] body(Sql sql, JournalEntry entry) {
    ByteBuffer body = ByteBuffer.allocate(entry.bodySize());
    sql.list(
            "select bytes from journal_part where step_id = ? and ordinal = ? order by start",
            row -> requireNonNull(row.bytesOrNull("bytes")),
            stepId,
            entry.ordinal())
        .forEach(body::put);
    return body.array();
  }

  /** An entry with the body of its answer. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  public record Answered(JournalEntry entry, byte[] body) {}

  /** Adds or replaces the entries. */
  public void save(Sql sql, List<Answered> entries) {
    entries.forEach(each -> remove(sql, "journal", each.entry().ordinal()));
    entries.forEach(each -> remove(sql, "journal_part", each.entry().ordinal()));
    entries.forEach(each -> add(sql, each.entry(), each.body().length));
    entries.forEach(each -> addBody(sql, each.entry().ordinal(), each.body()));
  }

  private void remove(Sql sql, String table, int ordinal) {
    sql.later(
        stepId, "delete from " + table + " where step_id = ? and ordinal = ?", stepId, ordinal);
  }

  private void add(Sql sql, JournalEntry entry, int bodySize) {
    JournalEntry.Identity identity = entry.identity();
    sql.later(
        stepId,
        "insert into journal values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        stepId,
        entry.ordinal(),
        entry.state().stored(),
        identity.content(),
        identity.place(),
        identity.site(),
        identity.routes(),
        entry.description(),
        entry.key(),
        entry.decision() == null ? null : entry.decision().name(),
        entry.attempt(),
        entry.answer(),
        bodySize);
  }

  private void addBody(Sql sql, int ordinal, byte[] body) {
    for (int start = 0; start < body.length; start += StepStore.SLICE) {
      byte[] slice =
          Arrays.copyOfRange(body, start, Math.min(body.length, start + StepStore.SLICE));
      sql.later(
          stepId, "insert into journal_part values (?, ?, ?, ?)", stepId, ordinal, start, slice);
    }
  }

  void replaceBody(Sql sql, int ordinal, byte[] body) {
    remove(sql, "journal_part", ordinal);
    addBody(sql, ordinal, body);
    sql.later(
        stepId,
        "update journal set body_size = ? where step_id = ? and ordinal = ?",
        body.length,
        stepId,
        ordinal);
  }

  /** Invalidates the stored answers of calls without effect, so that those calls are made again. */
  public void forgetLooks(Sql sql) {
    sql.later(
        stepId,
        "update journal set attempt = 0 where step_id = ? and attempt > 0 and attempt < ?",
        stepId,
        JournalEntry.EVERY_ATTEMPT);
  }

  /** Marks these looks as {@link JournalEntry#isKeptLook}. */
  public void keepLooks(Sql sql, int[] ordinals) {
    setAttempt(sql, ordinals, JournalEntry.EVERY_ATTEMPT);
  }

  /** Marks the answers of all calls that succeeded as {@link JournalEntry#isForgotten}. */
  public void forgetReplies(Sql sql) {
    sql.later(
        stepId, "update journal set attempt = -1 where step_id = ? and state = 'done'", stepId);
  }

  /** Marks the answers of these calls as {@link JournalEntry#isForgotten}. */
  public void forgetReplies(Sql sql, int[] ordinals) {
    setAttempt(sql, ordinals, -1);
  }

  private void setAttempt(Sql sql, int[] ordinals, int attempt) {
    for (int ordinal : ordinals) {
      sql.later(
          stepId,
          "update journal set attempt = ? where step_id = ? and ordinal = ?",
          attempt,
          stepId,
          ordinal);
    }
  }

  /** Asks about the call once more. The decision that it has arrived stays. */
  public void askAgain(Sql sql, int ordinal) {
    sql.later(
        stepId,
        "update journal set state = 'asked' where step_id = ? and ordinal = ?",
        stepId,
        ordinal);
  }

  /** Marks all entries as written by the version of the routes that has this digest. */
  public void adoptBy(Sql sql, String routes) {
    sql.update(
        "update journal set routes = ? where step_id = ? and routes <> ?", routes, stepId, routes);
  }

  /** Whether a new step in this one's place could double an effect, even with the same keys. */
  boolean hasEffects(Sql sql) {
    return sql.exists(
        "select 1 from journal where step_id = ? and (state in ('unknown', 'asked', 'polling', 'done') or (state = 'memo'"
            + " and (answer like '%\"ROUTE_FAILURE\"%' or answer like '%\"job %' or answer like '%\"mail %'))) limit 1",
        stepId);
  }

  /** Marks the journal of a step that has ended, so that {@link #sweep} removes it. */
  public void discard(Sql sql) {
    sql.later(
        stepId,
        "insert into spent_journal select cast(? as bigint) where exists (select 1 from journal where step_id = ?)",
        stepId,
        stepId);
  }

  public static boolean anySpent(Sql sql) {
    return sql.exists("select 1 from spent_journal limit 1");
  }

  /** Removes as much of the discarded journals as one transaction can hold. */
  public static void sweep(Sql sql) {
    int slices = SLICES_A_SWEEP;
    int rows = ROWS_A_SWEEP;
    Map<Long, Supplier<List<int[]>>> spent = new LinkedHashMap<>();
    for (long step :
        sql.list(
            sql.skippingLocked("select step_id from spent_journal limit 100"),
            row -> row.number("step_id"))) {
      spent.put(
          step,
          sql.soon(
              "select ordinal, body_size from journal where step_id = ? order by step_id, ordinal limit ?",
              row -> new int[] {row.count("ordinal"), row.count("body_size")},
              step,
              ROWS_A_SWEEP + 1));
    }
    for (Map.Entry<Long, Supplier<List<int[]>>> journal : spent.entrySet()) {
      long step = journal.getKey();
      List<Integer> ordinals = new ArrayList<>();
      List<int[]> entries = journal.getValue().get();
      for (int[] entry : entries) {
        if (slices > 0 && rows-- > 0) {
          slices -= entry[1] / StepStore.SLICE;
          ordinals.add(entry[0]);
        }
      }
      for (String table : List.of("journal_part", "journal")) {
        ordinals.forEach(ordinal -> new JournalRows(step).remove(sql, table, ordinal));
      }
      if (ordinals.size() < entries.size()) {
        return;
      }
      sql.later(step, "delete from spent_journal where step_id = ?", step);
    }
  }
}
