package waybill.durable.history;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import waybill.base.Batches;
import waybill.base.HttpProblem;
import waybill.base.NamedFile;
import waybill.durable.db.Database;
import waybill.durable.db.Pieces;
import waybill.durable.db.Sql;
import waybill.durable.queue.CollectedItem;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.Payload;
import waybill.durable.queue.SentSignals;
import waybill.durable.queue.Store;
import waybill.durable.queue.StoreEntry;
import waybill.durable.queue.WakeUpKind;

/**
 * Finds the runs, signals and entries of the store that hold a person's data, and empties those
 * that were chosen.
 *
 * @param files passes on the records of a mail or a file, and returns false if it cannot read all
 */
public record Erasure(
    RunTexts texts, WordIndex index, BiPredicate<NamedFile, Consumer<String>> files) {
  /** What an erasure leaves, in a person's words. */
  public static final String KEPT =
      "each run's number, flow, key, state and times, so that a repeat is still known."
          + " A key is often a Message-ID, and a route may have put a name or an address into it."
          + " The Activity list, with the addresses in it, stays. Business tables and audits, a schedule's cursor, the mailbox, logs, backups and the records in other systems stay too.";

  private static final int PAGE = 64;

  /**
   * The runs, signals and entries that contain all the words, each as a whole word, in one record.
   *
   * @param finished the matching and related runs that have ended
   * @param related the runs that lack the words themselves, but started a matching run or are an
   *     alert that named one
   * @param unfinished the matching and related runs that cannot be emptied until they have ended,
   *     and their items are in a batch
   * @param excerpts what has matched in each run
   * @param unreadable the other runs that have a file which cannot be read
   */
  public record Found(
      SortedSet<Long> finished,
      Set<Long> related,
      SortedSet<Long> unfinished,
      List<Long> signals,
      List<Long> entries,
      Map<Long, String> excerpts,
      SortedSet<Long> unreadable) {}

  /** Finds what holds the words. Reads the whole history, because the index lacks some words. */
  public Found find(String text) {
    Set<String> wanted = SearchWords.wanted(text);
    if (wanted.isEmpty()) {
      throw new HttpProblem(422, "Give a name, an address or a number.");
    }
    Map<Long, String> excerpts = new TreeMap<>();
    SortedSet<Long> unreadable = new TreeSet<>();
    eachPage(
        "run",
        ids ->
            matches(ids, wanted)
                .forEach(
                    (run, match) -> {
                      match.excerpt().ifPresent(excerpt -> excerpts.put(run, excerpt));
                      if (match.hasUnreadable()) {
                        unreadable.add(run);
                      }
                    }));
    Set<Long> holding = excerpts.keySet();
    Set<Long> related = new TreeSet<>(holding);
    for (Set<Long> newest = holding; !newest.isEmpty(); ) {
      newest = startersOf(newest).stream().filter(related::add).collect(toSet());
    }
    for (String flow : texts.store().flows().with(FlowTraits.Trait.REPORTS)) {
      related.addAll(reportsOn(flow, related));
    }
    unreadable.removeAll(related);
    related.removeAll(holding);
    Found found =
        new Found(
            new TreeSet<>(),
            related,
            new TreeSet<>(),
            idsIn("sent_signal", id -> signalHas(id, wanted)),
            idsIn("store_entry", id -> entryHas(id, wanted)),
            excerpts,
            unreadable);
    Batches.of(Stream.concat(holding.stream(), related.stream()).toList(), PAGE)
        .forEach(
            ids ->
                db().read(sql -> withContent(sql, ids))
                    .forEach(
                        run ->
                            (!isFinished(run) ? found.unfinished() : found.finished())
                                .add(run.id())));
    return found;
  }

  /**
   * Empties those of the runs that have ended, and removes the signals that no run needs. Gives the
   * runs that it emptied.
   */
  public List<Long> erase(Collection<Long> runs, List<Long> signals) {
    List<Long> emptied = new ArrayList<>();
    for (List<Long> ids : Batches.of(List.copyOf(runs), PAGE)) {
      List<Long> ended =
          db().read(sql -> withContent(sql, ids)).stream()
              .filter(this::isFinished)
              .map(History.Run::id)
              .toList();
      new Retention(texts.store()).empty(ended);
      emptied.addAll(ended);
    }
    Batches.of(signals, PAGE).forEach(new Retention(texts.store())::removeSignals);
    index.refresh(emptied);
    return emptied;
  }

  /** Removes these entries of the store. */
  public void eraseEntries(List<Long> ids) {
    new Pieces(db())
        .run(
            "delete from store_entry where id = any(?)",
            "select id, octet_length(json_text) as size from store_entry where id = any(?)",
            Sql.ids(ids.stream()));
  }

  private boolean isFinished(History.Run run) {
    return run.endedAt() != null && db().read(sql -> CollectedItem.waitingOf(sql, run.id())) == 0;
  }

  private boolean entryHas(long id, Set<String> wanted) {
    return db().read(sql -> StoreEntry.byId(sql, id))
        .filter(entry -> has(wanted, entry.key(), Payload.json(entry.json())))
        .isPresent();
  }

  private static List<History.Run> withContent(Sql sql, List<Long> ids) {
    return History.runs(
        sql,
        sql.list(
            "select id from run where id = any(?) and exists (select 1 from step where run_id = run.id)",
            row -> row.number("id"),
            Sql.ids(ids.stream())));
  }

  private Map<Long, RecordMatch> matches(List<Long> runs, Set<String> wanted) {
    Map<Long, RecordMatch> matches = new HashMap<>();
    Function<Long, RecordMatch> of =
        run -> matches.computeIfAbsent(run, any -> new RecordMatch(wanted, files));
    texts.readAll(
        runs, (run, text) -> of.apply(run).add(text), (run, payload) -> of.apply(run).add(payload));
    return matches;
  }

  /** A key belongs to each record of its value. */
  private boolean has(Set<String> wanted, String key, Payload value) {
    Set<String> lacking = new HashSet<>(wanted);
    SearchWords.in(key, lacking::remove);
    return new RecordMatch(lacking, files).add(value).excerpt().isPresent();
  }

  /**
   * Gives the runs that started these. Such a run has held the same data, perhaps in a form that
   * cannot be read.
   */
  private List<Long> startersOf(Set<Long> runs) {
    return Batches.of(List.copyOf(runs), PAGE).stream()
        .flatMap(
            ids ->
                db()
                    .read(
                        sql ->
                            sql.list(
                                "select started_by from run_link where run_id = any(?)",
                                row -> row.number("started_by"),
                                Sql.ids(ids.stream())))
                    .stream())
        .toList();
  }

  /**
   * Gives the alerts that name one of these runs, since an alert's cause may quote the run's data.
   */
  private List<Long> reportsOn(String flow, Set<Long> runs) {
    Store store = texts.store();
    RunSearch alerts = RunSearch.of(flow, null);
    List<Long> found = new ArrayList<>();
    for (long next = runs.isEmpty() ? 0 : Long.MAX_VALUE; next > 0; ) {
      long before = next;
      RunSearch.Page page = db().read(sql -> alerts.page(sql, before, PAGE));
      for (History.Run alert : page.runs()) {
        Optional<Payload> event =
            db().read(
                    sql ->
                        sql.first(
                                "select id from step where run_id = ? order by run_id, id limit 1",
                                row -> row.number("id"),
                                alert.id())
                            .flatMap(step -> store.steps().find(sql, step)));
        if (event.stream()
            .flatMap(each -> each.asJson().findValues("run").stream())
            .anyMatch(run -> runs.contains(run.asLong()))) {
          found.add(alert.id());
        }
      }
      next = page.next();
    }
    return found;
  }

  private List<Long> idsIn(String table, Predicate<Long> wanted) {
    List<Long> found = new ArrayList<>();
    eachPage(table, ids -> ids.stream().filter(wanted).forEach(found::add));
    return found;
  }

  private boolean signalHas(long id, Set<String> wanted) {
    String key =
        db().read(
                sql ->
                    sql.first(
                        "select signal_key from sent_signal where id = ?",
                        row -> row.text("signal_key"),
                        id))
            .filter(own -> !WakeUpKind.isReserved(own))
            .orElse("");
    return has(wanted, key, db().read(sql -> SentSignals.body(sql, id)).orElse(Payload.json("{}")));
  }

  private void eachPage(String table, Consumer<List<Long>> action) {
    for (long last = 0; last >= 0; ) {
      long after = last;
      List<Long> ids =
          db().read(
                  sql ->
                      sql.list(
                          "select id from " + table + " where id > ? order by id limit ?",
                          row -> row.number("id"),
                          after,
                          PAGE));
      action.accept(ids);
      last = ids.size() < PAGE ? -1 : ids.get(PAGE - 1);
    }
  }

  private Database db() {
    return texts.store().db();
  }
}
