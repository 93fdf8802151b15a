package waybill.durable.journal;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import waybill.base.Digest;
import waybill.durable.queue.JournalEntry;

/**
 * The waits and ids that earlier attempts have put into the journal, and that this one has not come
 * to yet. They are small, so they are read at once and looked up in memory.
 */
final class PlacedEntries {
  private final Map<String, Set<JournalEntry>> byContent = new HashMap<>();
  private final Map<String, Set<JournalEntry>> byPlace = new HashMap<>();

  /** Counts a visit to the position. The site begins with a digest of all that led there. */
  static JournalEntry.Identity identify(RoutePosition position, String content, String routes) {
    String visit = position.countVisit();
    ExecutionBranch branch = position.branch();
    return new JournalEntry.Identity(
        content,
        position.placeOf(visit, routes, branch.seen()),
        Digest.of(routes, String.valueOf(branch.seen())) + " " + Digest.of(visit, branch.items()),
        routes);
  }

  void add(JournalEntry entry) {
    byContent.computeIfAbsent(entry.identity().content(), any -> new LinkedHashSet<>()).add(entry);
    byPlace.computeIfAbsent(entry.identity().place(), any -> new LinkedHashSet<>()).add(entry);
  }

  /**
   * Takes the entry with that content: the one at this place, or else the oldest. A branch leaves
   * those that another will come to, because the routes and the answers are still the same.
   */
  Optional<JournalEntry> takeSame(JournalEntry.Identity wanted, ExecutionBranch branch) {
    String past = wanted.site().substring(0, wanted.site().indexOf(' '));
    return take(byPlace, wanted.place(), known -> known.content().equals(wanted.content()))
        .or(
            () ->
                take(
                    byContent,
                    wanted.content(),
                    known ->
                        branch.indexes().isEmpty()
                            || !known.site().startsWith(past)
                            || known.site().equals(wanted.site())));
  }

  /** Takes the entry at that place, whose content then differs only by a time or a random value. */
  Optional<JournalEntry> takeAt(String place) {
    return take(byPlace, place, known -> true);
  }

  Optional<JournalEntry> takeOldest(String content) {
    return take(byContent, content, known -> true);
  }

  List<JournalEntry> rest() {
    return byContent.values().stream().flatMap(Set::stream).toList();
  }

  private Optional<JournalEntry> take(
      Map<String, Set<JournalEntry>> index, String name, Predicate<JournalEntry.Identity> test) {
    Optional<JournalEntry> found =
        index.getOrDefault(name, Set.of()).stream()
            .filter(entry -> test.test(entry.identity()))
            .findFirst();
    found.ifPresent(
        entry -> {
          requireNonNull(byContent.get(entry.identity().content())).remove(entry);
          requireNonNull(byPlace.get(entry.identity().place())).remove(entry);
        });
    return found;
  }
}
