package waybill.app.cases;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.base.NamedFile;
import waybill.connect.destination.CallShape;
import waybill.connect.destination.CallTransport;
import waybill.connect.destination.Request;
import waybill.connect.outbox.OutgoingMail;
import waybill.durable.journal.Attempt;
import waybill.durable.journal.Call;
import waybill.durable.journal.JournaledCall;

/**
 * A call or a mail, as it would arrive.
 *
 * @param shape in the words of a test case
 * @param repeat what makes it safe to send again
 * @param key its Message-ID, or what it has in the header or field that is declared as its key
 * @param mayActBefore502 false for a mail, and where the settings say that a 502 has no effect
 */
record SentMessage(
    Attempt attempt,
    ObjectNode shape,
    Call.Repeat repeat,
    @Nullable String key,
    boolean mayActBefore502) {

  static SentMessage call(Attempt attempt, String to, String base, CallTransport.Delivery call) {
    Request request = call.request();
    JournaledCall entry = call.entry();
    return new SentMessage(
        attempt,
        CallShape.of(
            to, base, request.method(), call.shownUrl(), request.headers(), request.body()),
        entry != null
            ? entry.repeat()
            : request.method().equals("GET") || call.signsIn()
                ? Call.Repeat.LOOK
                : Call.Repeat.IDEMPOTENT,
        call.dialect().ownKey(request).orElse(null),
        call.dialect().leavesDoubt(502));
  }

  static SentMessage mail(Attempt attempt, OutgoingMail letter, String messageId) {
    ObjectNode shape =
        Json.object()
            .put("to", letter.to())
            .put("cc", letter.cc())
            .put("subject", Causes.line(letter.subject()))
            .put("text", letter.text())
            .put("html", letter.html())
            .put("inReplyTo", letter.answers() == null ? "" : letter.answers().id())
            .set(
                "attachments",
                Json.of(letter.attachments().stream().map(NamedFile::name).toList()));
    return new SentMessage(attempt, shape, Call.Repeat.KEYED, messageId, false);
  }
}
