package waybill.durable.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import waybill.base.BodyText;
import waybill.base.Json;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/**
 * The results of a join's branches, until the last has ended. Once they are too large for the join,
 * no more are stored.
 */
public final class JoinResults {
  /** The most bytes that the results of one join's branches may have together. */
  public static final int LARGEST = 8 << 20;

  /** The ordinal of a row without a body. Its size is at least that of the join's other rows. */
  private static final int TOTAL = -1;

  private static final int TOO_LARGE = LARGEST + 1;

  private record Result(long join, int ordinal, int size, String json) {}

  private static final SetWrite<Result> RESULTS =
      new Columns<Result>("branch_result")
          .number("join_step", Result::join)
          .count("ordinal", Result::ordinal)
          .asKey()
          .count("body_size", Result::size)
          .text("body", Result::json)
          .upsert();

  private JoinResults() {}

  /** Stores results by join and ordinal. A branch's later result replaces its earlier one. */
  static void add(Sql sql, Map<Long, Map<Integer, Payload>> results) {
    Map<Long, Supplier<List<Long>>> known = new HashMap<>();
    for (long join : results.keySet()) {
      known.put(
          join,
          sql.soon(
              "select body_size from branch_result where join_step = ? and ordinal = ?",
              row -> row.number("body_size"),
              join,
              TOTAL));
    }
    Map<Long, Long> totals = new TreeMap<>();
    List<Result> rows = new ArrayList<>();
    results.forEach(
        (join, bodies) -> {
          long total = requireNonNull(known.get(join)).get().stream().findAny().orElse(0L);
          if (total < TOO_LARGE) {
            for (Map.Entry<Integer, Payload> body : bodies.entrySet()) {
              rows.add(result(join, body.getKey(), body.getValue()));
              total += rows.get(rows.size() - 1).size;
            }
            totals.put(join, total);
          }
        });
    sql.writeAll(RESULTS, rows);
    sql.writeAll(
        RESULTS,
        totals.entrySet().stream()
            // Replaced results have counted twice, so a total past the limit is worked out anew.
            .map(
                each ->
                    new Result(
                        each.getKey(),
                        TOTAL,
                        each.getValue() < TOO_LARGE
                            ? each.getValue().intValue()
                            : size(sql, each.getKey()),
                        ""))
            .toList());
  }

  private static Result result(long join, int ordinal, Payload body) {
    String json = Json.text(asJson(body));
    return new Result(
        join,
        ordinal,
        body.form() == Payload.Form.OVERSIZED ? TOO_LARGE : json.getBytes(UTF_8).length,
        json);
  }

  /** A text stays one if it is marked so, or if only a JSON type could make it a number or null. */
  private static JsonNode asJson(Payload result) {
    JsonNode json = result.asJson();
    String type = requireNonNullElse(result.contentType(), "");
    boolean onlyLooksLikeJson =
        result.form() == Payload.Form.BYTES
            && result.body().length > 0
            && !json.isContainerNode()
            && !json.isBinary()
            && !BodyText.namesJson(type);
    return onlyLooksLikeJson || type.endsWith(BodyText.LITERAL)
        ? Json.of(new String(result.body(), UTF_8))
        : json;
  }

  private static int size(Sql sql, long join) {
    return sql.count(
        "select least(coalesce(sum(body_size), 0), ?) as n from branch_result where join_step = ? and ordinal >= 0",
        TOO_LARGE,
        join);
  }

  /** Removes the join's results, and gives them as a list. */
  static Payload take(Sql sql, long join) {
    Payload all =
        size(sql, join) == TOO_LARGE
            ? Payload.OVERSIZED
            : Payload.json(
                "["
                    + String.join(
                        ",",
                        sql.list(
                            "select body from branch_result where join_step = ? and ordinal >= 0 order by ordinal",
                            row -> row.text("body"),
                            join))
                    + "]");
    sql.later("delete from branch_result where join_step = ?", join);
    return all;
  }
}
