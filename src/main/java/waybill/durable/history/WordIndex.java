package waybill.durable.history;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import waybill.durable.db.Sql;
import waybill.durable.queue.StaleWords;
import waybill.durable.queue.Store;

/**
 * Keeps the words of runs up to date, in the background. While steps are being tried it takes only
 * a small share of the time, so a backlog drains first and is indexed afterwards.
 */
public final class WordIndex {
  private static final int MOST_WORDS = 2000;
  private static final int MARKS_A_ROUND = 32;
  private static final int MARKS_BEFORE_A_SEARCH = 1000;
  private static final long SEARCH_WAITS_SECONDS = 5;

  /** While Waybill is busy, a round is followed by a rest that is this many times as long. */
  private static final int REST = 30;

  private final Store store;
  private final RunTexts texts;
  private final LongSupplier attempts;
  private final Lock turn = new ReentrantLock(true);
  private long attemptsSeen;
  private long restsUntil = System.nanoTime();

  /**
   * Creates the index. The supplier counts this process's attempts, which shows when it is busy.
   */
  public WordIndex(RunTexts texts, LongSupplier attempts) {
    this.store = texts.store();
    this.texts = texts;
    this.attempts = attempts;
  }

  /** One round of the background work. */
  public Optional<Instant> tend(Instant now) {
    long start = System.nanoTime();
    long attemptsNow = attempts.getAsLong();
    boolean busy = attemptsNow != attemptsSeen;
    attemptsSeen = attemptsNow;
    if (busy && start - restsUntil < 0) {
      return Optional.empty();
    }
    List<Long> blocks = stale("asc", MARKS_A_ROUND);
    blocks.stream().distinct().forEach(this::refresh);
    restsUntil = System.nanoTime() + REST * (System.nanoTime() - start);
    return busy || blocks.isEmpty() ? Optional.empty() : Optional.of(now);
  }

  /**
   * Indexes the newest changes, so that a search finds them. Gives false if older changes may be
   * left, or if the indexing fails or takes too long.
   */
  public boolean catchUp() {
    List<Long> blocks = stale("desc", MARKS_BEFORE_A_SEARCH);
    if (blocks.isEmpty()) {
      return true;
    }
    CompletableFuture<Boolean> whole = new CompletableFuture<>();
    return whole
        .completeAsync(
            () -> {
              blocks.stream().distinct().takeWhile(block -> !whole.isDone()).forEach(this::refresh);
              return blocks.size() < MARKS_BEFORE_A_SEARCH;
            })
        .exceptionally(failure -> false) // the background work reports it
        .completeOnTimeout(false, SEARCH_WAITS_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  /** Indexes the pending changes of these runs, and of the others in their blocks, at once. */
  void refresh(Collection<Long> runs) {
    runs.stream().map(run -> run / StaleWords.BLOCK).distinct().forEach(this::refresh);
  }

  /**
   * Gives the block number of each of the first rows of {@code stale_words}, in that order of
   * blocks. A block may come more than once.
   */
  private List<Long> stale(String order, int most) {
    return store
        .db()
        .read(
            sql ->
                sql.list(
                    "select block from stale_words order by block " + order + " limit ?",
                    row -> row.number("block"),
                    most));
  }

  private void refresh(long block) {
    turn.lock();
    try {
      boolean written = false;
      while (!written) {
        written = tryRefresh(block);
      }
    } finally {
      turn.unlock();
    }
  }

  /**
   * Indexes the block's changed runs. Gives false if another node has written the block meanwhile.
   */
  private boolean tryRefresh(long block) {
    WordBlock stored = store.db().read(sql -> WordBlock.read(sql, block));
    List<long[]> marks =
        store
            .db()
            .read(
                sql ->
                    sql.list(
                        "select token, runs from stale_words where block = ?",
                        row -> new long[] {row.number("token"), row.number("runs")},
                        block));
    if (marks.isEmpty()) {
      return true;
    }
    Map<Long, Set<String>> words = new HashMap<>();
    marks.forEach(
        mark ->
            BitSet.valueOf(new long[] {mark[1]}).stream()
                .forEach(
                    bit ->
                        words.putIfAbsent(block * StaleWords.BLOCK + bit, new LinkedHashSet<>())));
    texts.readStart(
        List.copyOf(words.keySet()), (run, text) -> addWords(text, requireNonNull(words.get(run))));
    Predicate<Sql> write = stored.replacing(words);
    return store
        .db()
        .write(
            sql -> {
              sql.lock("words");
              // Marks that are gone show another node's write, even if that has left no rows.
              Object tokens = Sql.ids(marks.stream().map(mark -> mark[0]));
              String these = " from stale_words where block = ? and token = any(?)";
              boolean written =
                  sql.count("select count(*) as n" + these, block, tokens) == marks.size()
                      && write.test(sql);
              if (written) {
                sql.later("delete" + these, block, tokens);
              }
              return written;
            });
  }

  private static void addWords(String text, Set<String> words) {
    SearchWords.in(
        text,
        word -> {
          if (words.size() < MOST_WORDS) {
            words.add(SearchWords.withoutAccents(word));
          }
        });
  }
}
