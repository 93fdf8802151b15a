package waybill.durable.history;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import waybill.base.Batches;
import waybill.durable.db.Row;
import waybill.durable.db.Sql;
import waybill.durable.queue.StaleWords;

/**
 * The stored words of one block of runs.
 *
 * @param version a random number that each write changes, or 0 if the block has no rows
 * @param lines one for each run, with a space around each word
 */
record WordBlock(long block, long version, List<String> lines) {
  private static final int SMALLEST_PAGE = 16;
  private static final int LARGEST_PAGE = 2048;

  static WordBlock read(Sql sql, long block) {
    long version = version(sql, block);
    List<String> lines =
        sql.first("select words from word_block where block = ?", WordBlock::lines, block)
            .orElse(Collections.nCopies(StaleWords.BLOCK, ""));
    return new WordBlock(block, version, lines);
  }

  private static long version(Sql sql, long block) {
    return sql.first(
            "select version from word_filter where block = ?", row -> row.number("version"), block)
        .orElse(0L);
  }

  private static List<String> lines(Row row) {
    return List.of(row.text("words").split("\n", -1));
  }

  /**
   * Gives a write that replaces the words of these runs. The write does nothing, and gives false,
   * if another node has written the block since it was read, because that node may have seen an
   * erasure that this one has not.
   */
  Predicate<Sql> replacing(Map<Long, Set<String>> wordsByRun) {
    List<String> changed = new ArrayList<>(lines);
    wordsByRun.forEach(
        (run, words) ->
            changed.set(
                (int) (run % StaleWords.BLOCK),
                words.isEmpty() ? "" : " " + String.join(" ", words) + " "));
    String text = String.join("\n", changed);
    byte[] bits =
        WordFilter.of(
            changed.stream().flatMap(line -> Stream.of(line.split(" "))).collect(toSet()));
    return sql -> {
      if (version(sql, block) != version) {
        return false;
      }
      sql.later("delete from word_block where block = ?", block);
      sql.later("delete from word_filter where block = ?", block);
      if (!text.isBlank()) {
        sql.later("insert into word_block values (?, ?)", block, text);
        sql.later(
            "insert into word_filter values (?, ?, ?)",
            block,
            ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE),
            bits);
      }
      return true;
    };
  }

  /**
   * Gives the ids of the runs that have all the words, newest first, from {@code low} up to but not
   * including {@code high}.
   */
  static List<Long> runsWith(Sql sql, Set<String> words, long low, long high, int most) {
    long[] hashes = words.stream().mapToLong(WordFilter::hash).toArray();
    List<String> spaced = words.stream().map(word -> " " + word + " ").toList();
    List<Long> found = new ArrayList<>();
    long top = (high - 1) / StaleWords.BLOCK;
    // A common word fills the list from the first few blocks, so the pages start small.
    for (int size = SMALLEST_PAGE;
        top >= low / StaleWords.BLOCK && found.size() < most;
        size = Math.min(LARGEST_PAGE, size * 2)) {
      List<Map.Entry<Long, Boolean>> page =
          sql.list(
              "select block, bits from word_filter where block <= ? order by block desc limit ?",
              row ->
                  Map.entry(
                      row.number("block"),
                      WordFilter.mayHaveAll(requireNonNull(row.bytesOrNull("bits")), hashes)),
              top,
              size);
      List<Long> likely = page.stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList();
      for (List<Long> blocks : Batches.of(likely, SMALLEST_PAGE)) {
        if (found.size() < most) {
          matching(sql, blocks, spaced).filter(id -> id >= low && id < high).forEach(found::add);
        }
      }
      top = page.size() < size ? -1 : page.get(size - 1).getKey() - 1;
    }
    return found.subList(0, Math.min(most, found.size()));
  }

  private static Stream<Long> matching(Sql sql, List<Long> blocks, List<String> spaced) {
    return sql
        .list(
            "select block, words from word_block where block = any(?)",
            row -> matching(row, spaced),
            Sql.ids(blocks.stream()))
        .stream()
        .flatMap(List::stream)
        .sorted(Comparator.reverseOrder());
  }

  private static List<Long> matching(Row row, List<String> spaced) {
    long first = row.number("block") * StaleWords.BLOCK;
    List<String> lines = lines(row);
    return IntStream.range(0, lines.size())
        .filter(at -> spaced.stream().allMatch(lines.get(at)::contains))
        .mapToObj(at -> first + at)
        .toList();
  }
}
