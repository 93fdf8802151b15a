package waybill.data.text;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMessage;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;

/**
 * What a reply needs to know of the mail that a run came by. It travels with the run as a variable.
 *
 * @param id its Message-ID in angle brackets, or empty
 * @param references the Message-IDs of the earlier mails in its thread
 * @param followUp whether the mail is itself a reply
 * @param refusal why the mail must not be answered (RFC 3834), or null if it may be
 */
public record MailThread(String id, String references, boolean followUp, @Nullable String refusal) {
  /** The header that marks Waybill's own mail, which a mailbox route never takes. */
  public static final String OWN_MARK = "X-Waybill";

  public static final String VARIABLE = "mailThread";
  public static final MailThread NONE =
      new MailThread("", "", false, "the run did not come by a mail that can be answered");

  private static final int MOST_REFERENCES = 10;
  private static final Pattern ID = Pattern.compile("<[!-;=?-~]{1,250}+>");
  private static final Pattern REPLY = Pattern.compile("(?i)\\b(?:re|aw|sv|antw):");
  private static final Pattern ROBOT =
      Pattern.compile(
          "(?i)(?:.*?(?:no[-_.]?reply|do[-_.]?not[-_.]?reply).*|mailer-daemon|postmaster|listserv|majordomo|bounces?(?:[-+].*)?|owner-.*|.*-(?:request|owner|bounces))@.*");
  private static final Pattern NO_PATH = Pattern.compile("<\\s*>");
  private static final Pattern IN_BULK = Pattern.compile("(?i)list|bulk|junk");
  private static final Pattern BY_HAND = Pattern.compile("(?is)|no\\b.*");
  private static final Pattern NO_REPLIES = Pattern.compile("(?is).*\\b(all|autoreply)\\b.*");
  private static final String[] LIST_HEADERS = {
    "List-Id", "List-Post", "List-Help", "List-Unsubscribe", "Mailing-List"
  };

  /** The sender is empty if the mail has no valid address for one. */
  public static MailThread of(MimeMessage mail, String sender) throws MessagingException {
    List<String> earlier =
        ids(mail, mail.getHeader("References") == null ? "In-Reply-To" : "References");
    return new MailThread(
        ids(mail, "Message-ID").stream().findFirst().orElse(""),
        String.join(
            " ", earlier.subList(Math.max(0, earlier.size() - MOST_REFERENCES), earlier.size())),
        !earlier.isEmpty()
            || REPLY.matcher(requireNonNullElse(mail.getHeader("Subject", " "), "")).find(),
        refusal(mail, sender));
  }

  private static List<String> ids(MimeMessage mail, String header) throws MessagingException {
    return ID.matcher(requireNonNullElse(mail.getHeader(header, " "), ""))
        .results()
        .map(MatchResult::group)
        .toList();
  }

  private static @Nullable String refusal(MimeMessage mail, String sender)
      throws MessagingException {
    if (sender.isEmpty() || has(mail, "Return-Path", NO_PATH)) {
      return "it has no address to answer";
    }
    if (mail.getMatchingHeaders(LIST_HEADERS).hasMoreElements()
        || has(mail, "Precedence", IN_BULK)) {
      return "it came through a list";
    }
    boolean robot =
        !has(mail, "Auto-Submitted", BY_HAND)
            || has(mail, "X-Auto-Response-Suppress", NO_REPLIES)
            || ROBOT.matcher(sender).matches();
    return robot ? "a program has sent it" : null;
  }

  private static boolean has(MimeMessage mail, String header, Pattern value)
      throws MessagingException {
    return value.matcher(MimeParser.header(mail, header)).matches();
  }

  public MailThread unanswered(String why) {
    return new MailThread(id, references, followUp, why);
  }

  /** Leaves out the fields that are not needed, because every step of the run stores this JSON. */
  public ObjectNode toJson() {
    ObjectNode json = Json.object().put("id", id);
    if (followUp) {
      json.put("references", references);
    }
    return refusal == null ? json : json.put("refusal", refusal);
  }

  public static MailThread in(Exchange exchange) {
    return exchange.getVariable(VARIABLE) instanceof ObjectNode json
        ? new MailThread(
            json.path("id").asText(),
            json.path("references").asText(),
            json.has("references"),
            json.path("refusal").textValue())
        : NONE;
  }
}
