package waybill.durable.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import waybill.base.Json;
import waybill.durable.db.Sql;
import waybill.durable.queue.FlowTraits;
import waybill.durable.queue.Payload;
import waybill.durable.queue.SlicedVariables;
import waybill.durable.queue.StepStore;
import waybill.durable.queue.Store;

/**
 * Reads what runs hold as text, a little at a time.
 *
 * @param readable gives the text that a sender wrote in a body
 * @param alone runs a task that holds a large body, while no other such task runs
 */
public record RunTexts(Store store, Function<Payload, String> readable, Consumer<Runnable> alone) {
  private static final int PAGE = 20;

  /** A step of up to this size is read with its page of steps. A larger one is read by itself. */
  private static final int SMALL = 8 << 10;

  private static final int LARGE = 1 << 20;

  /** A stored step. It has no payload if that is not small. */
  private record Step(long id, long size, @Nullable Payload payload) {}

  private record Head(long id, String flow, List<String> texts) {}

  /**
   * Passes on each run's title, outcome, label, sender and subject, and the input of its first page
   * of steps. A run that was emptied gives nothing.
   */
  void readStart(List<Long> runs, BiConsumer<Long, String> texts) {
    read(
        runs,
        false,
        texts,
        (run, payload) -> {
          String body = readable.apply(payload);
          if (!body.startsWith("PK\3\4")) { // a workbook is packed, and has no words
            texts.accept(run, body.replace("\0", ""));
          }
          String variables = payload.variables();
          texts.accept(
              run,
              variables.length() > LARGE
                  ? Json.text(SlicedVariables.outline(variables.getBytes(UTF_8)))
                  : variables);
        });
  }

  /**
   * Like {@link #readStart}, but with all of each run's steps, and its causes, calls and result.
   */
  void readAll(
      List<Long> runs, BiConsumer<Long, String> texts, BiConsumer<Long, Payload> payloads) {
    read(runs, true, texts, payloads);
  }

  private void read(
      List<Long> runs,
      boolean all,
      BiConsumer<Long, String> texts,
      BiConsumer<Long, Payload> payloads) {
    Map<Head, List<Step>> firstSteps = store.db().read(sql -> firstSteps(sql, runs, all));
    firstSteps.forEach(
        (run, first) -> {
          Consumer<String> text = each -> texts.accept(run.id(), each);
          Consumer<Payload> payload = each -> payloads.accept(run.id(), each);
          if (!first.isEmpty()) {
            run.texts().forEach(text);
          }
          if (store.flows().has(run.flow(), FlowTraits.Trait.SECRET_INPUT)) {
            return;
          }
          for (List<Step> page = first; !page.isEmpty(); ) {
            page.forEach(step -> read(step, payload));
            long last = page.get(page.size() - 1).id();
            page =
                all && page.size() == PAGE
                    ? store.db().read(sql -> stepsSoon(sql, run.id(), last).get())
                    : List.of();
          }
          if (all && !first.isEmpty()) {
            store.db().read(sql -> readCalls(sql, run.id(), text));
            store.db().read(sql -> History.result(sql, run.id())).ifPresent(payload);
          }
        });
  }

  private static Map<Head, List<Step>> firstSteps(Sql sql, List<Long> runs, boolean all) {
    Map<Head, Supplier<List<Step>>> asked = new LinkedHashMap<>();
    for (History.Run run : History.runs(sql, runs)) {
      List<String> names =
          Stream.of(
                  run.title(),
                  run.outcome(),
                  run.origin().label(),
                  run.origin().sender(),
                  run.origin().subject(),
                  all ? run.cause() : null)
              .filter(Objects::nonNull)
              .toList();
      asked.put(new Head(run.id(), run.flow(), names), stepsSoon(sql, run.id(), 0));
    }
    Map<Head, List<Step>> steps = new LinkedHashMap<>();
    asked.forEach((run, page) -> steps.put(run, page.get()));
    return steps;
  }

  private static Supplier<List<Step>> stepsSoon(Sql sql, long run, long after) {
    String size = "body_size + " + SlicedVariables.SIZE;
    String ifSmall = "case when " + size + " <= " + SMALL + " then ";
    return sql.soon(
        "select id, form, content_type, "
            + size
            + " as total, "
            + ifSmall
            + "body end as body, "
            + ifSmall
            + "variables end as variables"
            + " from step where run_id = ? and id > ? order by run_id, id limit "
            + PAGE,
        row ->
            new Step(
                row.number("id"),
                row.number("total"),
                row.number("total") > SMALL ? null : StepStore.payloadOf(row)),
        run,
        after);
  }

  private void read(Step step, Consumer<Payload> reader) {
    Runnable work =
        () ->
            Optional.ofNullable(step.payload())
                .or(() -> store.db().read(sql -> store.steps().find(sql, step.id())))
                .ifPresent(reader);
    if (step.size() > LARGE) {
      alone.accept(work);
    } else {
      work.run();
    }
  }

  private static boolean readCalls(Sql sql, long run, Consumer<String> text) {
    for (long before = Long.MAX_VALUE; before > 0; ) {
      List<History.Try> page = History.attempts(sql, run, before, PAGE);
      page.forEach(
          attempt ->
              Stream.of(attempt.calls(), attempt.cause()).filter(Objects::nonNull).forEach(text));
      before = page.size() < PAGE ? 0 : page.get(PAGE - 1).id();
    }

    return true;
  }
}
