package waybill.durable.queue;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import waybill.durable.db.Columns;
import waybill.durable.db.Pieces;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/** The stored journal of one step. */
public record JournalRows(long stepId) {
  /** The SQL for {@link JournalEntry#mayBeDoubled}. */
  static final String MAY_BE_DOUBLED =
      "(state in ('unknown', 'asked', 'polling', 'done') or (state = 'unclear' and call_key is not null))";

  /** An undo keeps large variables in a journal of its own, under its step's negated id. */
  private static final String SPENT =
      "select step_id from spent_journal where not exists (select 1 from undo where undo.step_id = -spent_journal.step_id)";

  private static final int ROWS_A_SWEEP = 500;

  private record Position(long stepId, int ordinal) {
    static SetWrite<Position> deleteFrom(String table) {
      return new Columns<Position>(table)
          .number("step_id", Position::stepId)
          .count("ordinal", Position::ordinal)
          .asKey()
          .delete();
    }
  }

  private static final SetWrite<Position> REMOVE_ENTRIES = Position.deleteFrom("journal");
  private static final SetWrite<Position> REMOVE_BODIES = Position.deleteFrom("journal_part");
  private static final SetWrite<Answered> ENTRIES =
      new Columns<Answered>("journal")
          .number("step_id", Answered::stepId)
          .count("ordinal", each -> each.entry.ordinal())
          .asKey()
          .text("state", each -> each.entry.state().stored())
          .text("content", each -> each.entry.identity().content())
          .text("place", each -> each.entry.identity().place())
          .text("site", each -> each.entry.identity().site())
          .text("routes", each -> each.entry.identity().routes())
          .text("description", each -> each.entry.description())
          .text("call_key", each -> each.entry.key())
          .text(
              "decision",
              each -> each.entry.decision() == null ? null : each.entry.decision().name())
          .count("attempt", each -> each.entry.attempt())
          .text("answer", each -> each.entry.answer())
          .count("body_size", each -> each.body.length)
          .upsert();
  private static final SetWrite<Slice> BODIES =
      new Columns<Slice>("journal_part")
          .number("step_id", Slice::stepId)
          .count("ordinal", Slice::ordinal)
          .count("start", Slice::start)
          .bytes("bytes", Slice::bytes)
          .insert();

  static JournalRows ofUndo(long stepId) {
    return new JournalRows(-stepId);
  }

  /** Stores the variables in an undo's journal, which is swept as soon as the undo is gone. */
  void keepVariables(Sql sql, byte[] variables) {
    boolean isNew = size(sql) == 0;
    JournalEntry.Identity none = new JournalEntry.Identity("", "", "", "");
    save(
        sql,
        List.of(
            new Answered(stepId, JournalEntry.blank(0, JournalEntry.State.NOTE, none), variables)));
    discard(sql, isNew ? List.of(stepId) : List.of());
  }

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

  public List<String> keys(Sql sql) {
    return sql.list(
        "select call_key from journal where step_id = ? and call_key is not null",
        row -> row.text("call_key"),
        stepId);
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

  public byte[] body(Sql sql, int ordinal, int size) {
    ByteBuffer body = ByteBuffer.allocate(size);
    sql.list(
        "select bytes from journal_part where step_id = ? and ordinal = ? order by start",
        row -> body.put(requireNonNull(row.bytesOrNull("bytes"))),
        stepId,
        ordinal);
    return body.array();
  }

  /** An entry with the body of its answer. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  public record Answered(long stepId, JournalEntry entry, byte[] body) {}

  /** Adds or replaces the entries, which may be those of many steps. */
  public static void save(Sql sql, List<Answered> entries) {
    List<Position> positions = new ArrayList<>();
    List<Slice> slices = new ArrayList<>();
    for (Answered each : entries) {
      positions.add(new Position(each.stepId, each.entry.ordinal()));
      Slice.addAll(each.stepId, each.entry.ordinal(), each.body, slices);
    }
    sql.writeAll(ENTRIES, entries);
    sql.writeAll(REMOVE_BODIES, positions);
    sql.writeAll(BODIES, slices);
  }

  void replaceBody(Sql sql, int ordinal, byte[] body) {
    List<Slice> slices = new ArrayList<>();
    Slice.addAll(stepId, ordinal, body, slices);
    sql.writeAll(REMOVE_BODIES, List.of(new Position(stepId, ordinal)));
    sql.writeAll(BODIES, slices);
    setBodySize(sql, ordinal, body.length);
  }

  private void shortenBody(Sql sql, int ordinal, int size) {
    sql.later(
        "delete from journal_part where step_id = ? and ordinal = ? and start >= ?",
        stepId,
        ordinal,
        size);
    setBodySize(sql, ordinal, size);
  }

  private void setBodySize(Sql sql, int ordinal, int size) {
    sql.later(
        "update journal set body_size = ? where step_id = ? and ordinal = ?",
        size,
        stepId,
        ordinal);
  }

  /** Invalidates the stored answers of calls without effect, so that those calls are made again. */
  public void forgetLooks(Sql sql) {
    sql.later(
        "update journal set attempt = 0 where step_id = ? and attempt > 0 and attempt < ?",
        stepId,
        JournalEntry.EVERY_ATTEMPT);
  }

  /** Marks these looks as {@link JournalEntry#isKeptLook}. */
  public void keepLooks(Sql sql, int[] ordinals) {
    setAttempt(sql, ordinals, JournalEntry.EVERY_ATTEMPT);
  }

  /** Marks the answers of all calls that succeeded as {@link JournalEntry#isForgotten}. */
  public static void forgetReplies(Sql sql, List<Long> stepIds) {
    sql.laterFor(
        stepIds, "update journal set attempt = -1 where state = 'done' and step_id = any(?)");
  }

  /** Marks the answers of these calls as {@link JournalEntry#isForgotten}. */
  public void forgetReplies(Sql sql, int[] ordinals) {
    setAttempt(sql, ordinals, -1);
  }

  private void setAttempt(Sql sql, int[] ordinals, int attempt) {
    for (int ordinal : ordinals) {
      sql.later(
          "update journal set attempt = ? where step_id = ? and ordinal = ?",
          attempt,
          stepId,
          ordinal);
    }
  }

  /** Asks about the call once more. The decision that it has arrived stays. */
  public void askAgain(Sql sql, int ordinal) {
    sql.later(
        "update journal set state = 'asked' where step_id = ? and ordinal = ?", stepId, ordinal);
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

  /** Marks the journals of steps that have ended, so that {@link #sweep} removes them. */
  static void discard(Sql sql, List<Long> stepIds) {
    sql.laterFor(
        stepIds,
        "insert into spent_journal select distinct step_id from journal where step_id = any(?)");
  }

  public static boolean anySpent(Sql sql) {
    return sql.exists(SPENT + " limit 1");
  }

  /**
   * Removes as much of the discarded journals as one transaction can hold. A large body goes piece
   * by piece, since H2 needs three times the size of what it deletes in memory.
   */
  public static void sweep(Sql sql) {
    Map<Long, Supplier<List<int[]>>> spent = new LinkedHashMap<>();
    for (long step :
        sql.list(sql.skippingLocked(SPENT + " limit 100"), row -> row.number("step_id"))) {
      spent.put(
          step,
          sql.soon(
              "select ordinal, body_size from journal where step_id = ? order by step_id, ordinal limit ?",
              row -> new int[] {row.count("ordinal"), row.count("body_size")},
              step,
              ROWS_A_SWEEP + 1));
    }
    int room = Pieces.BYTES;
    List<Position> removed = new ArrayList<>();
    List<Long> emptied = new ArrayList<>();
    for (Map.Entry<Long, Supplier<List<int[]>>> journal : spent.entrySet()) {
      boolean whole = true;
      for (int[] entry : journal.getValue().get()) {
        boolean hasRoom = room > 0 && removed.size() < ROWS_A_SWEEP;
        int kept = (entry[1] - 1) / Pieces.BYTES * Pieces.BYTES;
        if (hasRoom && kept > 0) {
          new JournalRows(journal.getKey()).shortenBody(sql, entry[0], kept);
        } else if (hasRoom) {
          removed.add(new Position(journal.getKey(), entry[0]));
        }
        room -= entry[1] - kept;
        whole &= hasRoom && kept == 0;
      }
      if (whole) {
        emptied.add(journal.getKey());
      }
    }
    sql.writeAll(REMOVE_BODIES, removed);
    sql.writeAll(REMOVE_ENTRIES, removed);
    sql.laterFor(emptied, "delete from spent_journal where step_id = any(?)");
  }
}
