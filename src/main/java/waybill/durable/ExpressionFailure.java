package waybill.durable;

import java.util.Optional;
import waybill.base.Causes;

/** A route's expression has failed. The message has its text, and its place once that is known. */
public final class ExpressionFailure extends RuntimeException implements Causes.Complete {
  private static final int EXCERPT = 120;

  /** What follows from the failure. */
  public enum Kind {
    /** The step is tried again, as after any other error. */
    ERROR,
    /** The input or the results cannot be used, so the step is held. */
    UNUSABLE,
    /** The same, because the body is empty. */
    EMPTY_BODY
  }

  private final String text;
  private final Kind kind;
  private final String reason;
  private final boolean placed;

  /** For a jq expression, which does not know where it is written. */
  public ExpressionFailure(String text, Kind kind, Throwable cause) {
    this(Optional.empty(), text, kind, Causes.describe(cause), cause);
  }

  private ExpressionFailure(
      Optional<String> place, String text, Kind kind, String reason, Throwable cause) {
    super(
        message(place, text, reason),
        kind == Kind.ERROR ? cause : new Hold(message(place, text, reason)));
    this.text = text;
    this.kind = kind;
    this.reason = reason;
    this.placed = place.isPresent();
  }

  /** Keeps the cause, so that a doCatch or an onException still finds it by its class. */
  public static ExpressionFailure in(String place, String text, String reason, Throwable cause) {
    return new ExpressionFailure(Optional.of(place), text, Kind.ERROR, reason, cause);
  }

  public ExpressionFailure in(String place) {
    Throwable cause = getCause();
    return new ExpressionFailure(
        Optional.of(place), text, kind, reason, cause == null ? this : cause);
  }

  public String text() {
    return text;
  }

  public Kind kind() {
    return kind;
  }

  public boolean isPlaced() {
    return placed;
  }

  private static String message(Optional<String> place, String text, String reason) {
    String line = Causes.line(text);
    // The cut is at a space, so that it leaves no part of a secret that a setting has put there.
    int cut = line.length() > EXCERPT ? Math.max(0, line.lastIndexOf(' ', EXCERPT)) : -1;
    return place.map(where -> "in " + where + ", ").orElse("")
        + "`"
        + (cut < 0 ? line : line.substring(0, cut) + " ...")
        + "`: "
        + reason;
  }
}
