package waybill.durable.journal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.LongNode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.apache.camel.Exchange;
import org.apache.camel.util.function.Suppliers;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.durable.Hold;
import waybill.durable.db.Sql;
import waybill.durable.dispatch.StepRoutes;
import waybill.durable.queue.AttemptOutcome;
import waybill.durable.queue.AttemptReport;
import waybill.durable.queue.Claim;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.JournalRows;
import waybill.durable.queue.KeptKey;
import waybill.durable.queue.Restores;
import waybill.durable.queue.Store;
import waybill.durable.queue.WakeUpKind;

/**
 * The journal of a step's calls to the outside, and of its waits. A step starts from its top after
 * each wait, failure or crash, and the journal recognises what it has done before. The calls stay
 * in the database, and memory holds only a bit for each.
 */
public final class CallJournal {
  private final Attempt attempt;
  private final Store store;
  private final Claim claim;
  private final StepRoutes routes;
  private final JournalRows rows;
  private final JournalWriter writer;
  private final CallKeys keys;

  /** The entries of earlier attempts that no call of this one has been recognised as. */
  private final BitSet unmet = new BitSet();

  /** The unmet entries that had, or may have had, an effect before the routes were edited. */
  private final BitSet unmetBeforeEdit = new BitSet();

  private final Set<JournalEntry.Decision> decisions = EnumSet.noneOf(JournalEntry.Decision.class);
  private final PlacedEntries placed = new PlacedEntries();
  private final BlamedReplies blamed = new BlamedReplies();
  private final Set<String> noted = new HashSet<>();
  private final Map<String, String> contentByOwnKey = new ConcurrentHashMap<>();
  private final Supplier<Optional<Restores.Doubt>> restore;
  private @Nullable List<KeptKey> keptKeys;
  private @Nullable Schema5Memo memo;
  private boolean opened;
  private int earlier;
  private int size;
  private boolean lookAgain;
  private boolean asked;

  CallJournal(Attempt attempt, Claim claim, Store store, StepRoutes routes) {
    this.attempt = attempt;
    this.store = store;
    this.claim = claim;
    this.routes = routes;
    this.rows = new JournalRows(claim.stepId());
    this.writer = new JournalWriter(store, claim);
    this.keys = new CallKeys(store, claim);
    this.restore = Suppliers.memorize(() -> store.restores().doubtOf(claim));
  }

  /**
   * Makes the call and gives its answer. If the call has already had its effect, or was answered
   * since the step last failed, gives the stored answer instead. Gives nothing if the attempt is
   * now halted or suspended.
   */
  public Optional<Call.Answer> once(Exchange exchange, Call call, Call.Sender sender)
      throws Exception {
    RoutePosition position = RoutePosition.of(exchange);
    position.branch().setLastChange(null);
    Optional<ExecutionBranch.FailedCall> failed =
        position.branch().takeFailed(position.path(), call.content());
    String key =
        call.terms().ownKey() == null ? null : Digest.of(call.description(), call.terms().ownKey());
    if (key != null
        && !contentByOwnKey.computeIfAbsent(key, any -> call.content()).equals(call.content())) {
      throw new Hold(
          call.description()
              + " has the same key as another call of this step, so the service would take it for a repeat and drop it. Give each a key of its own.");
    }
    Call.Sender guarded =
        entry -> {
          if (call.repeat() != Call.Repeat.LOOK) {
            attempt.forUndo().ifPresent(UndoVariables::keepBeforeChange);
          }
          return sender.send(entry);
        };
    try {
      return failed.isPresent()
          ? failed.get().call().retry(exchange, guarded, failed.get().failure())
          : find(position, call).make(exchange, guarded);
    } catch (Exception e) {
      Optional.ofNullable(key).ifPresent(contentByOwnKey::remove);
      throw e;
    }
  }

  private synchronized JournaledCall find(RoutePosition position, Call call) {
    open();
    ExecutionBranch branch = position.branch();
    String visit = position.countVisit();
    long seen = branch.seen();
    Supplier<JournalEntry.Identity> identity =
        Suppliers.memorize(
            () ->
                new JournalEntry.Identity(
                    call.content(),
                    position.placeOf(visit, routes.digest(), seen),
                    position.siteOf(visit),
                    routes.digest()));
    CallMatch match =
        unmet.isEmpty()
            ? CallMatch.NONE
            : store
                .db()
                .read(
                    sql ->
                        CallMatch.find(
                            sql,
                            rows,
                            identity.get(),
                            call.terms().apartFromSession(),
                            unmet,
                            !unmetBeforeEdit.isEmpty()));
    JournalEntry known = match.entry();
    if (known != null) {
      unmet.clear(known.ordinal());
      unmetBeforeEdit.clear(known.ordinal());
      Optional.ofNullable(known.decision()).ifPresent(decisions::add);
      if (known.bodySize() > AttemptLimits.LARGE_FILE) { // to read it, or to replace it
        attempt.limits().awaitLargeFileTurn();
      }
    }
    int ordinal = known == null ? size++ : known.ordinal();
    JournaledCall journaled = new JournaledCall(this, position, call, identity, known, ordinal);
    if (journaled.repeat() == Call.Repeat.LOOK) {
      branch.noteLook(ordinal);
    } else if (known == null) {
      (match.doubt() == null ? inherit(journaled) : Optional.of(match.doubt()))
          .ifPresent(journaled::doubt);
    }
    if (journaled.repeat() != Call.Repeat.LOOK
        && restore.get().filter(journaled::isExposedBy).isPresent()) {
      journaled.doubt(CallDoubt.RESTORED);
    }
    return journaled;
  }

  /**
   * Hands a new call the key that it had before its run was restarted. Gives a reason for doubt
   * instead if the call may have been made before that restart, or before the upgrade from schema
   * version 5, and cannot be repeated safely.
   */
  private Optional<CallDoubt> inherit(JournaledCall call) {
    if (call.repeat() == Call.Repeat.NEVER
        && memo != null
        && !memo.isComplete()
        && call.job().isEmpty()
        && !decisions.contains(JournalEntry.Decision.SEND_AGAIN)) {
      return Optional.of(CallDoubt.CUT_OFF);
    }
    if (call.repeat() != Call.Repeat.KEYED) {
      return Optional.empty();
    }
    if (keptKeys == null) {
      keptKeys = new ArrayList<>(store.db().read(sql -> KeptKey.of(sql, claim.runId())));
    }
    JournalEntry.Identity identity = call.identity();
    List<KeptKey> kept = keptKeys;
    Optional<KeptKey> own =
        kept.stream()
            .filter(key -> key.content().equals(identity.content()))
            .findFirst()
            .or(
                () ->
                    kept.stream()
                        .filter(
                            key ->
                                key.site().equals(identity.site())
                                    && key.routes().equals(identity.routes()))
                        .findFirst());
    own.ifPresent(
        key -> {
          kept.remove(key);
          call.takeOver(key);
        });
    return own.isEmpty() && kept.stream().anyMatch(key -> key.site().equals(identity.site()))
        ? Optional.of(CallDoubt.RESTARTED)
        : Optional.empty();
  }

  private void open() {
    if (!opened && !claim.isFirst()) {
      earlier = store.db().read(rows::size);
      if (earlier > 0) {
        unmetBeforeEdit.or(store.db().read(sql -> rows.ofOtherRoutes(sql, routes.digest())));
        memo = store.db().read(sql -> Schema5Memo.of(sql, rows)).orElse(null);
        unmet.set(memo == null ? 0 : 1, earlier);
        for (JournalEntry entry : store.db().read(rows::placed)) {
          placed.add(entry);
          unmet.clear(entry.ordinal());
        }
      }
      size = earlier;
    }
    opened = true;
  }

  /** What the step had remembered when the database was upgraded, if it had begun by then. */
  public synchronized Optional<Schema5Memo> memo() {
    open();
    return Optional.ofNullable(memo);
  }

  /** Commits the write at once, unless the step has already made one under this name. */
  public synchronized void writeOnce(String name, Consumer<Sql> write) {
    open();
    String content = Digest.of("note", name);
    if (!noted.contains(content)
        && (earlier == 0 || store.db().read(sql -> rows.withContent(sql, content)).isEmpty())) {
      JournalEntry.Identity identity = new JournalEntry.Identity(content, "", "", routes.digest());
      writer.add(JournalEntry.blank(size++, JournalEntry.State.NOTE, identity));
      writer.flush(write);
    }
    noted.add(content);
  }

  /**
   * Gives the id that the step got when it first came here. If this is the first time, the write
   * makes or chooses a row, and commits with the entry.
   *
   * @param kind names the action. An entry from schema 13 has only this for its content.
   * @param content a digest of what the row is to hold
   */
  public synchronized long idOnce(
      Exchange exchange, String kind, String content, ToLongFunction<Sql> write) {
    open();
    RoutePosition position = RoutePosition.of(exchange);
    JournalEntry.Identity identity =
        PlacedEntries.identify(position, kind + " " + content, routes.digest());
    return placed
        .takeSame(identity, position.branch())
        .or(() -> placed.takeAt(identity.place()))
        .or(() -> placed.takeOldest(kind))
        .map(JournalEntry::json)
        .orElseGet(
            () ->
                commit(
                    JournalEntry.blank(size++, JournalEntry.State.ID, identity),
                    sql -> LongNode.valueOf(write.applyAsLong(sql))))
        .asLong();
  }

  /**
   * Gives the entry of this wait, which has no answer if the wait is new. A key that a route has
   * made from a time or a random value stays the first one, because that may have been given out.
   */
  synchronized JournalEntry findWait(RoutePosition position, String key) {
    open();
    JournalEntry.Identity identity = PlacedEntries.identify(position, key, routes.digest());
    return placed
        .takeSame(identity, position.branch())
        .or(() -> WakeUpKind.isReserved(key) ? Optional.empty() : placed.takeAt(identity.place()))
        .orElseGet(() -> JournalEntry.blank(size++, JournalEntry.State.WAIT, identity));
  }

  /** The waits of earlier attempts that this one has not come to. */
  synchronized List<JournalEntry> unmetWaits() {
    open();
    return earlier == 0
        ? List.of()
        : placed.rest().stream().filter(each -> each.state() == JournalEntry.State.WAIT).toList();
  }

  /** Commits the entry with the answer that the write gives, and gives that answer. */
  JsonNode commit(JournalEntry entry, Function<Sql, JsonNode> write) {
    AtomicReference<JsonNode> answer = new AtomicReference<>();
    writer.flush(
        sql -> {
          JsonNode json = write.apply(sql);
          JournalRows.save(
              sql,
              List.of(new JournalRows.Answered(claim.stepId(), entry.with(json), new byte[0])));
          answer.set(json);
        });
    return requireNonNull(answer.get());
  }

  /** Has the step make its reads again after this attempt's wait, instead of replaying them. */
  public synchronized void lookAgain() {
    lookAgain = true;
  }

  /** If the attempt fails, the next makes all repeatable calls anew. */
  public void forgetReplies() {
    blamed.forgetAll();
  }

  /** The write after which the branch's looks so far keep their answers in every later attempt. */
  public synchronized Consumer<Sql> keepLooks(Exchange exchange) {
    asked = true;
    int[] ordinals = RoutePosition.of(exchange).branch().takeLooks();
    return sql -> rows.keepLooks(sql, ordinals);
  }

  /** Whether the attempt has stored nothing, changed nothing outside and asked nobody. */
  synchronized boolean isBlank() {
    return !asked && !writer.hasWritten() && !writer.hasEffects();
  }

  BlamedReplies blamed() {
    return blamed;
  }

  /**
   * Whether an edit of the routes has removed a call that the step had already made. Asked before
   * the step hands off, because the call may now be in a later step, whose journal does not know
   * it.
   */
  synchronized boolean lostCallToEdit() {
    open();
    return !unmetBeforeEdit.isEmpty() && decisions.isEmpty();
  }

  /** The write that lets a person's retry go past {@link #lostCallToEdit}. */
  Consumer<Sql> acceptEdit() {
    return sql -> rows.adoptBy(sql, routes.digest());
  }

  /**
   * Gives what the outcome's transaction must store of the journal, and adds any further writes.
   * There is nothing for a step that succeeds at its first attempt without having stored an entry.
   */
  synchronized AttemptReport.Journal close(AttemptOutcome outcome, List<Consumer<Sql>> writes) {
    if (outcome instanceof AttemptOutcome.Done || outcome instanceof AttemptOutcome.Kept) {
      return new AttemptReport.Journal(List.of(), writer.hasWritten() || !claim.isFirst());
    } else if (outcome instanceof AttemptOutcome.Wait) {
      if (lookAgain) {
        writes.add(rows::forgetLooks);
      }
    } else if (earlier == 0 && !writer.hasWritten() && !writer.hasEffects()) {
      return AttemptReport.Journal.UNCHANGED;
    } else {
      writes.add(blamed.write(rows, outcome instanceof AttemptOutcome.Held));
    }
    return new AttemptReport.Journal(writer.rest(), false);
  }

  byte[] body(JournalEntry entry) {
    return entry.bodySize() == 0
        ? new byte[0]
        : store.db().read(sql -> rows.body(sql, entry.ordinal(), entry.bodySize()));
  }

  CallKeys keys() {
    return keys;
  }

  JournalWriter writer() {
    return writer;
  }

  Attempt attempt() {
    return attempt;
  }
}
