package waybill.durable.journal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.base.Digest;
import waybill.durable.GiveUp;
import waybill.durable.TryAgain;
import waybill.durable.db.DatabaseException;
import waybill.durable.queue.Claim;
import waybill.durable.queue.JournalEntry;
import waybill.durable.queue.JournalEntry.State;
import waybill.durable.queue.KeptKey;
import waybill.durable.queue.Restores;

/**
 * One call and its entry in the journal. Its {@link State} says what is known of its effect, and
 * its {@link CallResult} what has come back. docs/architecture.md has the diagram of the states.
 */
public final class JournaledCall {
  private final CallJournal journal;
  private final Claim claim;
  private final RoutePosition position;
  private final Call call;
  private final Call.Repeat repeat;
  private final Supplier<JournalEntry.Identity> identity;
  private final @Nullable JournalEntry known;
  private final int ordinal;
  private final String keyPlace;

  private State state = State.NO_EFFECT;
  private CallResult result = CallResult.NONE;
  private Flight flight = new Flight(State.NO_EFFECT, false);
  private IdempotencyKey key;

  /** Why a person must be asked before the call is made, whatever its state. */
  private @Nullable CallDoubt doubt;

  private @Nullable JsonNode question;

  /**
   * The latest sending of the call.
   *
   * @param before the state to go back to if this sending has no effect
   * @param refused the call has not succeeded, even if the route goes on with its reply
   */
  private record Flight(State before, boolean refused) {}

  JournaledCall(
      CallJournal journal,
      RoutePosition position,
      Call call,
      Supplier<JournalEntry.Identity> identity,
      @Nullable JournalEntry known,
      int ordinal) {
    this.journal = journal;
    this.claim = journal.attempt().claim();
    this.position = position;
    this.call = call;
    this.repeat =
        call.repeat() == Call.Repeat.AFTER_LOOK && !position.branch().hasLooked()
            ? Call.Repeat.NEVER
            : call.repeat();
    this.identity = identity;
    this.known = known;
    this.ordinal = ordinal;
    keyPlace = repeat == Call.Repeat.KEYED ? journal.keys().placeAt(identity().site()) : "";
    key = new IdempotencyKey(call.inherited().key());
    if (known != null) {
      resume(known);
    } else if (call.inherited().job() != null) {
      moveTo(State.POLLING, new CallResult.Polled(call.inherited().job()));
    }
    useOwnKey();
  }

  /** Takes up what an earlier attempt has stored, as far as that still holds. */
  private void resume(JournalEntry entry) {
    StoredCall stored = StoredCall.of(entry);
    key = new IdempotencyKey(entry.key(), stored.keySpoiled(), null);
    state = entry.state();
    // A result without effect holds only until the step next fails.
    if ((state != State.NO_EFFECT && state != State.UNCLEAR)
        || ((isCurrent() || isKeptLook()) && !stored.redelivered())) {
      result =
          stored.result() instanceof CallResult.Replied replied
              ? new CallResult.Replied(
                  new Call.Answer(replied.answer().head(), journal.body(entry)))
              : stored.result();
    }
    // A service would refuse the old key for another request, and may replay a 500 for a spoiled
    // one.
    boolean otherRequest =
        state == State.NO_EFFECT && !entry.identity().content().equals(call.content());
    boolean needsNewKey =
        key.text() != null
            && call.terms().ownKey() == null
            && (otherRequest || (key.spoiled() && !isCurrent()));
    if (state == State.DONE && new RepeatedCall(call, identity(), entry).hasNoUseFor(result)) {
      moveTo(State.NO_EFFECT, CallResult.NONE);
      key = key.renewed();
    } else if (needsNewKey && state != State.DONE) {
      state = State.NO_EFFECT;
      key = key.renewed();
    }
  }

  /** A key that the route makes protects a repeat only if the route has made the same one again. */
  private void useOwnKey() {
    String own = call.terms().ownKey();
    if (own != null) {
      if (state == State.UNCLEAR && key.text() != null && !own.equals(key.text())) {
        doubt = CallDoubt.OTHER_KEY;
      } else if (state == State.UNCLEAR
          && known != null
          && new RepeatedCall(call, identity(), known).sendsOtherValues()) {
        doubt = CallDoubt.OTHER_VALUES;
      }
      key = new IdempotencyKey(own, false, key.kept());
    }
  }

  /** Whether the entry is from after the step's last failure. */
  private boolean isCurrent() {
    return known != null && known.attempt() == claim.attempt();
  }

  private boolean isKeptLook() {
    return known != null && known.isKeptLook() && !identity().differsFrom(known.identity());
  }

  private void moveTo(State next, CallResult with) {
    state = next;
    result = with;
  }

  Optional<Call.Answer> make(Exchange exchange, Call.Sender sender) throws Exception {
    if (doubt != null
        || state == State.UNKNOWN
        || state == State.ASKED
        || (state == State.UNCLEAR && repeat == Call.Repeat.NEVER)) {
      return ask(exchange, requireNonNullElse(doubt, CallDoubt.NO_ANSWER));
    } else if (result instanceof CallResult.Failed earlier) {
      throw failed(earlier.failure());
    } else if (result instanceof CallResult.Replied earlier) {
      return Optional.of(seen(earlier.answer(), true));
    }
    return send(exchange, sender);
  }

  /** Makes the call again right after that failure, as a redelivery does. */
  Optional<Call.Answer> retry(Exchange exchange, Call.Sender sender, Exception last)
      throws Exception {
    if (state == State.UNKNOWN || (state == State.UNCLEAR && repeat == Call.Repeat.AFTER_LOOK)) {
      journal.attempt().halt(exchange, last);
      return Optional.empty();
    }
    if (state != State.POLLING) {
      save(true);
    }
    Optional<Call.Answer> answer = send(exchange, sender);
    if (answer.isEmpty()
        && state != State.POLLING
        && isCurrent()
        && StoredCall.of(requireNonNull(known)).redelivered()) {
      // For the second time, the call has failed and its redelivery has ended in a wait. A wait
      // costs no attempt, so this could repeat unnoticed for ever.
      journal.attempt().halt(exchange, last);
    }
    return answer;
  }

  private Optional<Call.Answer> send(Exchange exchange, Call.Sender sender) throws Exception {
    flight = new Flight(state, false);
    Optional<Call.Answer> answer;
    try {
      answer = sender.send(this);
    } catch (Exception e) {
      if (state == State.UNKNOWN && !(e instanceof GiveUp)) {
        return ask(exchange, CallDoubt.after(e));
      }
      if (state != State.POLLING) {
        result = CallResult.of(e);
        save(false);
      }
      throw failed(e);
    }
    if (answer.isPresent()) {
      moveTo(
          repeat == Call.Repeat.LOOK ? State.NO_EFFECT : flight.refused() ? state : State.DONE,
          new CallResult.Replied(answer.get()));
      saveProgress();
    }
    return answer.map(fresh -> seen(fresh, false));
  }

  private Exception failed(Exception thrown) {
    position
        .branch()
        .fail(
            new ExecutionBranch.FailedCall(this, position.path(), call.content(), thrown),
            state == State.UNCLEAR && thrown instanceof TryAgain);
    return thrown;
  }

  private Call.Answer seen(Call.Answer answer, boolean replayed) {
    ExecutionBranch branch = position.branch();
    if (state == State.DONE) {
      branch.setLastChange(
          new LastChange(
              journal,
              ordinal,
              call,
              replayed,
              known != null && known.decision() == JournalEntry.Decision.ARRIVED));
      if (replayed) {
        journal.attempt().replayed();
      }
    }
    if (state != State.DONE || call.terms().repeatable()) {
      String digest = Digest.of(answer.head().path("status").asText(), Digest.of(answer.body()));
      // A kept answer may be older than a change, so it cannot show whether that has arrived.
      if (repeat == Call.Repeat.LOOK && !(replayed && isKeptLook())) {
        branch.look(digest);
      } else {
        branch.see(digest);
      }
    }
    return answer;
  }

  /**
   * Holds the step and asks a person whether the call arrived. If parallel calls are unknown too,
   * they are asked about afterwards, one at a time.
   */
  private Optional<Call.Answer> ask(Exchange exchange, CallDoubt why) {
    boolean first = journal.attempt().halt(exchange, why.about(call));
    if (first || doubt == null) {
      question = why.shownWith(exchange, journal.attempt().redaction());
      moveTo(
          first ? State.ASKED : State.UNKNOWN,
          result instanceof CallResult.Replied ? result : CallResult.NONE);
      save(false);
    }
    return Optional.empty();
  }

  private void save(boolean redelivered) {
    boolean spoiled = key.spoiled() && state != State.DONE && state != State.POLLING;
    StoredCall stored =
        new StoredCall(result, redelivered, spoiled, question, call.terms().apartFromSession());
    State saved = state;
    String savedKey = key.text();
    JournalEntry.Decision decision = known == null ? null : known.decision();
    Supplier<JournalEntry> entry =
        () ->
            new JournalEntry(
                ordinal,
                saved,
                identity(),
                call.description(),
                savedKey,
                decision,
                claim.attempt(),
                stored.json(),
                stored.body().length);
    journal.writer().add(ordinal, saved, entry, stored.body());
  }

  JournalEntry.Identity identity() {
    return identity.get();
  }

  private void saveProgress() {
    save(false);
    if (repeat == Call.Repeat.NEVER) {
      journal.writer().flushEffects();
    }
    journal.writer().flushIfFull();
  }

  /** The key of a {@link Call.Repeat#KEYED} call. A new one also follows from {@code detail}. */
  public String key(String detail) {
    if (key.text() == null) {
      key = new IdempotencyKey(journal.keys().keyAt(keyPlace + detail));
    }
    return requireNonNull(key.text());
  }

  /**
   * To be called right before the call leaves. What a crash must not forget is on disk when this
   * returns, and a change counts as having perhaps arrived until its sender says otherwise.
   */
  public void sending() {
    flight = new Flight(state, false);
    if (repeat == Call.Repeat.NEVER
        || (repeat == Call.Repeat.KEYED && (state != State.UNCLEAR || key.kept() != null))) {
      moveTo(repeat == Call.Repeat.NEVER ? State.UNKNOWN : State.UNCLEAR, CallResult.NONE);
      save(false);
      Optional<KeptKey> taken = Optional.ofNullable(key.kept());
      try {
        journal.writer().flush(sql -> taken.ifPresent(kept -> kept.remove(sql, claim.runId())));
      } catch (DatabaseException e) {
        state = flight.before();
        throw e;
      }
      key = new IdempotencyKey(key.text(), key.spoiled(), null);
    } else if (repeat != Call.Repeat.LOOK) {
      journal.writer().flushEffects();
      state = repeat == Call.Repeat.IDEMPOTENT ? state : State.UNCLEAR;
    }
  }

  /** The call did not reach the service, or was refused. */
  public void hadNoEffect() {
    state = flight.before();
    flight = new Flight(state, true);
  }

  /**
   * Notes an error that may have come after the effect. A call that is safe to repeat has then not
   * succeeded, and the outcome of any other is unknown.
   */
  public void failedInside() {
    flight = new Flight(flight.before(), repeat != Call.Repeat.NEVER);
  }

  /** The service has asked for the call to be sent again. */
  public void askedAgain() {
    state = state == State.UNKNOWN ? flight.before() : state;
  }

  /** Has the step's repeatable calls made anew on its next attempt, since one may be a login. */
  public void sessionRefused() {
    journal.forgetReplies();
  }

  /** The call has arrived, but the route cannot go on by itself. */
  public void needsPerson() {
    state = repeat == Call.Repeat.LOOK ? state : State.UNKNOWN;
  }

  /** The next attempt needs another key. */
  public void spoilKey() {
    key = new IdempotencyKey(key.text(), true, key.kept());
  }

  /** Sets the answer that the route goes on with if a person says that the call arrived. */
  public void offer(Call.Answer answer) {
    result = new CallResult.Replied(answer);
  }

  /** The job that the service made of the call, while it is polled. */
  public Optional<JsonNode> job() {
    return result instanceof CallResult.Polled polled
        ? Optional.of(polled.job())
        : Optional.empty();
  }

  public void keepJob(JsonNode job) {
    moveTo(State.POLLING, new CallResult.Polled(job));
    save(false);
    journal.writer().flushEffects();
  }

  /** The job has failed, so the call may be made anew. */
  public void dropJob() {
    moveTo(State.NO_EFFECT, CallResult.NONE);
  }

  /**
   * Whether the call would take effect twice if it had been sent in a time that a restore has
   * erased.
   */
  boolean isExposedBy(Restores.Doubt restore) {
    boolean unsafe =
        repeat == Call.Repeat.NEVER
            || (restore.keysDiffer() && repeat == Call.Repeat.KEYED && key.text() == null);
    return unsafe && state == State.NO_EFFECT && (known == null || known.decision() == null);
  }

  void doubt(CallDoubt why) {
    doubt = why;
  }

  void takeOver(KeptKey kept) {
    key = new IdempotencyKey(kept.key(), false, kept);
    state = State.UNCLEAR;
    useOwnKey();
  }

  public Call.Repeat repeat() {
    return repeat;
  }
}
