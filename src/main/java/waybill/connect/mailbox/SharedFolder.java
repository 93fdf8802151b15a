package waybill.connect.mailbox;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import waybill.durable.db.Sql;

/**
 * The routes that read one folder. Each has its own cursor, and cannot read a mail that another has
 * moved away. So a mail is moved only by the last to take it, of the routes that it fits.
 */
record SharedFolder(List<WatchedFolder> readers) {
  static SharedFolder of(WatchedFolder watch, List<WatchedFolder> all) {
    return new SharedFolder(all.stream().filter(watch::hasSameFolder).toList());
  }

  boolean movesMail() {
    return readers.stream().anyMatch(reader -> reader.mailbox().moveTo() != null);
  }

  /**
   * Gives the UIDs of the taken mails that no route needs any more, by the folder to move them to.
   * Call it in the transaction that saves the cursor, so that exactly one route is the last.
   */
  Map<String, List<Long>> toMove(Sql sql, FolderCursor saved, List<MailEnvelope> taken) {
    Map<String, List<Long>> moves = new HashMap<>();
    if (taken.isEmpty() || !movesMail()) {
      return moves;
    }
    sql.lock("moving mail");
    Map<WatchedFolder, FolderCursor> cursors = new HashMap<>();
    for (WatchedFolder reader : readers) {
      // A cursor of another server or another "since" is about to start over.
      FolderCursor.find(sql, reader.cursorName())
          .filter(cursor -> cursor.server().equalsIgnoreCase(saved.server()))
          .filter(cursor -> cursor.since().equals(reader.since()))
          .ifPresent(cursor -> cursors.put(reader, cursor));
    }
    for (MailEnvelope mail : taken) {
      List<WatchedFolder> fitting =
          readers.stream().filter(each -> each.mayMatch(mail.subject())).toList();
      if (fitting.stream()
          .map(cursors::get)
          .allMatch(cursor -> cursor != null && cursor.hasDealtWith(mail.uid()))) {
        target(fitting)
            .ifPresent(
                folder -> moves.computeIfAbsent(folder, any -> new ArrayList<>()).add(mail.uid()));
      }
    }
    return moves;
  }

  /**
   * Routes may reach one folder through different settings. The first move-to among them counts.
   */
  private static Optional<String> target(List<WatchedFolder> routes) {
    return routes.stream()
        .map(route -> route.mailbox().moveTo())
        .filter(Objects::nonNull)
        .findFirst();
  }
}
