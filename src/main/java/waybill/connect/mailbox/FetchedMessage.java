package waybill.connect.mailbox;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.angus.mail.iap.ByteArray;
import org.eclipse.angus.mail.iap.Response;
import org.eclipse.angus.mail.imap.protocol.BODY;
import org.eclipse.angus.mail.imap.protocol.FetchResponse;
import org.eclipse.angus.mail.imap.protocol.IMAPResponse;
import org.eclipse.angus.mail.imap.protocol.Item;
import org.eclipse.angus.mail.imap.protocol.UID;

/** What a server has said of one message, in however many FETCH responses. */
record FetchedMessage(List<FetchResponse> responses) {
  /**
   * Groups the FETCH responses by UID. A response without a UID belongs to the other responses with
   * its message number.
   */
  static Map<Long, FetchedMessage> byUid(Response[] answer) {
    Map<Integer, FetchedMessage> byNumber = new HashMap<>();
    List<FetchedMessage> all = new ArrayList<>();
    for (Response response : answer) {
      if (response instanceof FetchResponse fetch) {
        FetchedMessage message =
            byNumber.computeIfAbsent(
                fetch.getNumber(), number -> new FetchedMessage(new ArrayList<>()));
        if (message.responses.isEmpty()) {
          all.add(message);
        }
        message.responses.add(fetch);
      } else if (response instanceof IMAPResponse imap && imap.keyEquals("EXPUNGE")) {
        byNumber.clear(); // the numbers mean other messages from here on
      }
    }
    Map<Long, FetchedMessage> byUid = new HashMap<>();
    for (FetchedMessage message : all) {
      message.item(UID.class).ifPresent(uid -> byUid.merge(uid.uid, message, FetchedMessage::and));
    }
    return byUid;
  }

  FetchedMessage and(FetchedMessage later) {
    return new FetchedMessage(Stream.concat(responses.stream(), later.responses.stream()).toList());
  }

  /** The last item of that kind. */
  <T extends Item> Optional<T> item(Class<T> kind) {
    return responses.stream()
        .map(response -> response.getItem(kind))
        .filter(Objects::nonNull)
        .reduce((earlier, later) -> later);
  }

  Optional<byte[]> body() {
    return item(BODY.class).map(BODY::getByteArray).map(ByteArray::getNewBytes);
  }
}
