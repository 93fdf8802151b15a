package waybill.durable;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.db.DatabaseException;
import waybill.queue.Claim;
import waybill.queue.JournalEntry;
import waybill.queue.JournalEntry.State;
import waybill.queue.KeptKey;
import waybill.support.Causes;
import waybill.support.Digest;
import waybill.support.Json;

/**
 * One call and its entry in the journal. Once a change is {@link #sending}, it counts as having
 * perhaps arrived, until its sender says otherwise.
 */
public final class JournaledCall {
  private static final String SPOILED = "keySpoiled";
  private static final String RETRIED = "retried";
  private static final String OTHER_KEY =
      "it had another key then, so a repeat would not be recognised";

  private final CallJournal journal;
  private final Claim claim;
  private final Branch branch;
  private final String path;
  private final Call call;
  private final Call.Repeat repeat;
  private final JournalEntry.Identity identity;
  private final @Nullable JournalEntry known;
  private final int ordinal;

  private State state;
  private State beforeSending;
  private ObjectNode head;
  private byte[] body = new byte[0];
  private @Nullable String key;
  private @Nullable KeptKey keptKey;
  private @Nullable String doubt;
  private @Nullable Exception failure;
  private boolean refused;
  private boolean keySpoiled;
  private boolean replayed;

  JournaledCall(
      CallJournal journal,
      Branch branch,
      String path,
      Call call,
      JournalEntry.Identity identity,
      @Nullable JournalEntry known,
      int ordinal) {
    this.journal = journal;
    this.claim = journal.attempt().claim();
    this.branch = branch;
    this.path = path;
    this.call = call;
    this.repeat =
        call.repeat() == Call.Repeat.AFTER_LOOK && !branch.hasLooked()
            ? Call.Repeat.NEVER
            : call.repeat();
    this.identity = identity;
    this.known = known;
    this.ordinal = ordinal;
    JsonNode job = call.inherited().job();
    if (known == null) {
      state = job == null ? State.NO_EFFECT : State.POLLING;
      head = job == null ? Json.object() : job.deepCopy();
      key = call.inherited().key();
    } else if (known.state() == State.DONE && isUseless(known)) {
      state = State.NO_EFFECT;
      head = Json.object();
      key = known.key() == null ? null : Digest.of(known.key(), "renewed");
    } else {
      state = known.state();
      head = known.answer() == null ? Json.object() : (ObjectNode) Json.parse(known.answer());
      key = known.key();
      keySpoiled = head.has(SPOILED);
      // The key is renewed if the request has changed, because a service would refuse the old key,
      // or if the key is spoiled, because a service may replay its stored 500 for ever.
      boolean otherRequest =
          state == State.NO_EFFECT && !known.identity().content().equals(identity.content());
      if (key != null
          && call.terms().ownKey() == null
          && (otherRequest || (keySpoiled && !isCurrent()))) {
        key = Digest.of(key, "renewed");
        state = State.NO_EFFECT;
        keySpoiled = false;
      }
    }
    beforeSending = state;
    useOwnKey();
  }

  /**
   * Whether a call that succeeded is made anew: the route has declared it repeatable and its reply
   * has been forgotten, or an edit of the route has declared that reply a refusal.
   */
  private boolean isUseless(JournalEntry done) {
    return done.decision() != JournalEntry.Decision.ARRIVED
        && ((call.terms().repeatable() && done.isForgotten())
            || (!done.identity().routes().equals(identity.routes())
                && call.terms()
                    .isRefusal()
                    .test(
                        new Call.Answer(
                            Json.parse(requireNonNull(done.answer())), journal.body(done)))));
  }

  /** A key that the route makes protects a repeat only if the route has made the same one again. */
  private void useOwnKey() {
    String own = call.terms().ownKey();
    if (own != null) {
      if (state == State.UNCLEAR && key != null && !key.equals(own)) {
        doubt = OTHER_KEY;
      }
      key = own;
    }
  }

  /** Whether the entry's answer is from after the step's last failure. */
  private boolean isCurrent() {
    return known != null && known.attempt() == claim.attempt();
  }

  Optional<Call.Answer> make(Exchange exchange, Call.Sender sender) throws Exception {
    if (doubt != null
        || state == State.UNKNOWN
        || state == State.ASKED
        || (state == State.UNCLEAR && repeat == Call.Repeat.NEVER)) {
      body = known == null ? body : journal.body(known);
      return ask(exchange, requireNonNullElse(doubt, "Waybill has no answer to it"));
    }
    if (known != null
        && (state == State.DONE
            || (isCurrent() && state != State.POLLING && hasAnswer() && !head.has(RETRIED)))) {
      Optional<RuntimeException> earlier = StoredFailure.from(head);
      if (earlier.isPresent()) {
        throw failed(earlier.get());
      }
      if (state == State.DONE) {
        replayed = true;
        journal.attempt().replayed();
      }
      return Optional.of(seen(new Call.Answer(head, journal.body(known))));
    }
    return send(exchange, sender);
  }

  private boolean hasAnswer() {
    return head.size() > (head.has(CallMatch.APART_FROM_SESSION) ? 1 : 0);
  }

  /** Makes the call again right after its failure, as a redelivery does. */
  Optional<Call.Answer> retry(Exchange exchange, Call.Sender sender) throws Exception {
    Exception last = requireNonNull(failure);
    if (state == State.UNKNOWN || (state == State.UNCLEAR && repeat == Call.Repeat.AFTER_LOOK)) {
      journal.attempt().halt(exchange, last);
      return Optional.empty();
    }
    boolean hiddenBefore =
        isCurrent() && requireNonNullElse(requireNonNull(known).answer(), "").contains(RETRIED);
    if (state != State.POLLING) {
      head.put(RETRIED, true);
      save();
    }
    Optional<Call.Answer> answer = send(exchange, sender);
    if (answer.isEmpty() && hiddenBefore && state != State.POLLING) {
      // For the second time, the call has failed and its redelivery has ended in a wait. A wait
      // costs no attempt, so this could repeat unnoticed for ever.
      journal.attempt().halt(exchange, last);
    }
    return answer;
  }

  private Optional<Call.Answer> send(Exchange exchange, Call.Sender sender) throws Exception {
    refused = false;
    Optional<Call.Answer> answer;
    try {
      answer = sender.send(this);
    } catch (Exception e) {
      if (state == State.UNKNOWN && !(e instanceof GiveUp)) {
        return ask(
            exchange,
            e instanceof TryAgain || e instanceof Hold
                ? String.valueOf(e.getMessage())
                : Causes.describe(e));
      }
      if (state != State.POLLING) {
        head = StoredFailure.of(e);
        body = new byte[0];
        save();
      }
      throw failed(e);
    }
    if (answer.isPresent()) {
      state = repeat == Call.Repeat.LOOK ? State.NO_EFFECT : refused ? state : State.DONE;
      offer(answer.get());
      save();
      flush();
    }
    return answer.map(this::seen);
  }

  private Exception failed(Exception thrown) {
    failure = thrown;
    branch.fail(this);
    return thrown;
  }

  private Call.Answer seen(Call.Answer answer) {
    if (state == State.DONE) {
      branch.setLastChange(this);
    }
    if (state != State.DONE || call.terms().repeatable()) {
      String digest = Digest.of(answer.head().path("status").asText(), Digest.of(answer.body()));
      if (repeat == Call.Repeat.LOOK) {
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
  private Optional<Call.Answer> ask(Exchange exchange, String why) {
    Hold question =
        new Hold(
            "%s may have arrived: %s. Look there, then send it again or say that it arrived."
                .formatted(call.description(), why));
    boolean first = journal.attempt().halt(exchange, question);
    if (first || doubt == null) {
      state = first ? State.ASKED : State.UNKNOWN;
      head = StoredFailure.from(head).isPresent() ? Json.object() : head;
      save();
    }
    return Optional.empty();
  }

  private void save() {
    if (keySpoiled) {
      head.put(SPOILED, true);
    }
    if (call.terms().apartFromSession() != null) {
      head.put(CallMatch.APART_FROM_SESSION, call.terms().apartFromSession());
    }
    JournalEntry.Decision decision = known == null ? null : known.decision();
    journal
        .writer()
        .add(
            new JournalEntry(
                ordinal,
                state,
                identity,
                call.description(),
                key,
                decision,
                claim.attempt(),
                Json.text(head),
                body.length),
            body);
  }

  private void flush() {
    if (repeat == Call.Repeat.NEVER) {
      journal.writer().flushEffects();
    }
    journal.writer().flushIfFull();
  }

  /** The key of a {@link Call.Repeat#KEYED} call. */
  public String key() {
    if (key == null) {
      key =
          Digest.of(
              claim.origin().key(),
              claim.createdAt() + " " + claim.stepId(),
              identity.content(),
              identity.site(),
              branch.indexes());
    }
    return key;
  }

  /**
   * To be called right before the call leaves. What a crash must not forget is on disk when this
   * returns.
   */
  public void sending() {
    beforeSending = state;
    if (repeat == Call.Repeat.LOOK) {
      return;
    }
    if (repeat == Call.Repeat.NEVER
        || (repeat == Call.Repeat.KEYED && (state != State.UNCLEAR || keptKey != null))) {
      state = repeat == Call.Repeat.NEVER ? State.UNKNOWN : State.UNCLEAR;
      head = Json.object();
      body = new byte[0];
      save();
      Optional<KeptKey> taken = Optional.ofNullable(keptKey);
      try {
        journal.writer().flush(sql -> taken.ifPresent(kept -> kept.remove(sql, claim.runId())));
      } catch (DatabaseException e) {
        state = beforeSending;
        throw e;
      }
      keptKey = null;
    } else {
      journal.writer().flushEffects();
      state = repeat == Call.Repeat.IDEMPOTENT ? state : State.UNCLEAR;
    }
  }

  /** The call did not reach the service, or was refused. */
  public void hadNoEffect() {
    state = beforeSending;
    refused = true;
  }

  /**
   * Notes an error that may have come after the effect. A call that is safe to repeat has then not
   * succeeded, and the outcome of any other is unknown.
   */
  public void failedInside() {
    refused = repeat != Call.Repeat.NEVER;
  }

  /** The service has asked for the call to be sent again. */
  public void askedAgain() {
    state = state == State.UNKNOWN ? beforeSending : state;
  }

  /** Has the step's repeatable calls made anew on its next attempt, since one may be a login. */
  public void sessionRefused() {
    journal.forgetReplies();
  }

  /** The route has failed on this call's reply. */
  void routeFailed(Exception thrown) {
    if (call.terms().repeatable()) {
      journal.forgetReply(ordinal);
    } else if (replayed && !call.terms().followsLook()) {
      journal.noteDeadEnd(thrown, call.description());
    }
  }

  /** The call has arrived, but the route cannot go on by itself. */
  public void needsPerson() {
    state = repeat == Call.Repeat.LOOK ? state : State.UNKNOWN;
  }

  /** The next attempt needs another key. */
  public void spoilKey() {
    keySpoiled = true;
  }

  /** Sets the answer that the route goes on with if a person says that the call arrived. */
  public void offer(Call.Answer answer) {
    head = answer.head().deepCopy();
    body = answer.body();
    keySpoiled &= state != State.DONE;
  }

  /** The job that the service made of the call, while it is polled. */
  public Optional<JsonNode> job() {
    return hasJob() ? Optional.of(head) : Optional.empty();
  }

  public void keepJob(JsonNode job) {
    state = State.POLLING;
    keySpoiled = false;
    offer(new Call.Answer(job, new byte[0]));
    save();
    flush();
  }

  /** The job has failed, so the call may be made anew. */
  public void dropJob() {
    state = State.NO_EFFECT;
  }

  boolean hasJob() {
    return state == State.POLLING;
  }

  void doubt(String why) {
    doubt = why;
  }

  void takeOver(KeptKey kept) {
    keptKey = kept;
    key = kept.key();
    state = State.UNCLEAR;
    useOwnKey();
  }

  public Call.Repeat repeat() {
    return repeat;
  }

  String path() {
    return path;
  }

  String content() {
    return identity.content();
  }
}
