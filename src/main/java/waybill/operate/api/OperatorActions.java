package waybill.operate.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import waybill.base.HttpProblem;
import waybill.base.Json;
import waybill.base.Plural;
import waybill.durable.db.Sql;
import waybill.durable.dispatch.Scheduler;
import waybill.durable.history.ActivityEntry;
import waybill.durable.history.RunSearch;
import waybill.durable.queue.Store;
import waybill.durable.queue.StoreEntry;

/** What an operator can do to flows and to the history, by API or console. */
@Singleton
public final class OperatorActions {
  private final ApiServices api;

  OperatorActions(ApiServices api) {
    this.api = api;
  }

  /**
   * Starts a scheduled flow now, unless it has had a run since the run {@code seen}. Returns the id
   * of the flow's newest run.
   */
  public long runNow(String flow, long seen, String who) {
    Store store = api.store();
    return store
        .db()
        .write(
            sql -> {
              Scheduler.Started run = api.dispatcher().scheduler().runNow(sql, flow, seen);
              if (run.isNew()) {
                ActivityEntry.record(
                    sql, store.now(), who, "started the flow " + flow, run.runId());
              }
              return run.runId();
            });
  }

  public void setPaused(String flow, boolean paused, String who) {
    Store store = api.store();
    if (api.dispatcher().step(flow).isEmpty()
        && !store.db().read(RunSearch::flows).contains(flow)) {
      throw new HttpProblem(404, "There is no flow " + flow + ".");
    }
    store
        .db()
        .change(
            sql -> {
              if (store.pauses().paused(sql).contains(flow) == paused) {
                return;
              } else if (paused) {
                store.pauses().pause(sql, flow);
              } else {
                store.pauses().resume(sql, flow);
              }
              ActivityEntry.record(
                  sql,
                  store.now(),
                  who,
                  (paused ? "paused" : "resumed") + " the flow " + flow,
                  null);
            });
  }

  /**
   * Empties the given runs that have ended, and returns their ids. The activity log does not record
   * whose data it was.
   */
  public List<Long> erase(
      Collection<Long> runs, List<Long> signals, List<Long> entries, String who) {
    if (!entries.isEmpty()) {
      api.erasure().eraseEntries(entries);
      record(who, "erased a person's data from the store");
    }
    List<Long> emptied = api.erasure().erase(runs, signals);
    if (!emptied.isEmpty() || !signals.isEmpty()) {
      record(
          who,
          "erased a person's data from "
              + Plural.of(emptied.size(), "run")
              + (signals.isEmpty() ? "" : " and from the signals that no run needs"));
    }
    return emptied;
  }

  /**
   * Stores the JSON under the key, or removes the entry if the JSON is null. The activity log does
   * not name the key, which may be a person's.
   */
  public void changeEntry(String given, @Nullable String json, String who) {
    String key = Sql.storable(given.strip());
    if (key.isEmpty() || key.length() > StoreEntry.LONGEST_KEY) {
      throw new HttpProblem(400, "A key has 1 to " + StoreEntry.LONGEST_KEY + " characters.");
    }
    if (json != null && json.getBytes(UTF_8).length > StoreEntry.LARGEST) {
      throw new HttpProblem(413, "The value is larger than 1 MB.");
    }
    JsonNode value = Json.parseOrMissing(json == null ? "null" : json.replaceFirst("^\uFEFF", ""));
    if (value.isMissingNode()) {
      throw new HttpProblem(
          400, "The value is not JSON. A text needs double quotes around it. Nothing was changed.");
    }
    Store store = api.store();
    store
        .db()
        .change(
            sql -> {
              StoreEntry.change(
                  sql, Map.of(key, value.isNull() ? "" : Json.text(value)), store.now(), 0);
              ActivityEntry.record(
                  sql,
                  store.now(),
                  who,
                  (value.isNull() ? "removed" : "set") + " an entry of the store",
                  null);
            });
  }

  public void record(String who, String what) {
    Store store = api.store();
    store.db().change(sql -> ActivityEntry.record(sql, store.now(), who, what, null));
  }
}
