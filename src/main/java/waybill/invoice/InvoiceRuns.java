package waybill.invoice;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import waybill.base.Json;
import waybill.durable.db.Sql;
import waybill.durable.history.History;
import waybill.durable.history.RunSearch;
import waybill.durable.queue.PendingStep;
import waybill.durable.queue.RunRestarter;
import waybill.durable.queue.Store;
import waybill.operate.approval.HandOvers;

/**
 * The runs of the invoice flow. Each has the request that it is about in its variable {@code
 * request}.
 */
public record InvoiceRuns(Store store) {
  public static final String FLOW = "invoice-approval";
  private static final RunSearch HELD = RunSearch.of(FLOW, "held");
  private static final int PAGE = 500;

  /** The newest runs that are held, followed by some that are failing. Hand-overs count too. */
  public List<History.Run> stuck(Sql sql, int most) {
    return History.eachOnce(
            Stream.concat(
                Stream.of(RunSearch.of(HandOvers.FLOW, "held"), HELD)
                    .flatMap(held -> held.page(sql, Long.MAX_VALUE, most).runs().stream()),
                History.runs(sql, PendingStep.failingRuns(sql, most)).stream()
                    .filter(run -> run.flow().equals(FLOW) || run.flow().equals(HandOvers.FLOW))))
        .limit(most)
        .toList();
  }

  /** The id of the request that the run is about. It is empty once the run's steps are purged. */
  public Optional<Long> requestOf(Sql sql, long run) {
    return new RunRestarter(store)
        .input(sql, run, false)
        .map(input -> Json.parse(input.variables()).at("/request/id"))
        .filter(JsonNode::isNumber)
        .map(JsonNode::asLong);
  }

  /** Maps the id of each request that has a held run to the id of its newest held run. */
  Map<Long, Long> heldByRequest() {
    Map<Long, Long> runs = new HashMap<>();
    for (long next = Long.MAX_VALUE; next > 0; ) {
      long before = next;
      next =
          store
              .db()
              .read(
                  sql -> {
                    RunSearch.Page page = HELD.page(sql, before, PAGE);
                    page.runs()
                        .forEach(
                            run ->
                                requestOf(sql, run.id())
                                    .ifPresent(request -> runs.putIfAbsent(request, run.id())));
                    return page.next();
                  });
    }
    return runs;
  }
}
