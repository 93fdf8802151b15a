package waybill.durable.queue;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import waybill.durable.db.Columns;
import waybill.durable.db.SetWrite;
import waybill.durable.db.Sql;

/** What a route can say of its run, for the people who look for it. */
public enum RunDescription {
  /** Whom or what the run is about. */
  TITLE("run_title"),
  /** What the run has achieved. */
  OUTCOME("run_outcome");

  private final String table;

  @SuppressWarnings("ImmutableEnumChecker") // it has only texts and getters
  private final SetWrite<Map.Entry<Long, String>> write;

  RunDescription(String table) {
    this.table = table;
    this.write =
        new Columns<Map.Entry<Long, String>>(table)
            .number("run_id", Map.Entry::getKey)
            .asKey()
            .text("said", Map.Entry::getValue)
            .upsert();
  }

  /** Stores this description of each run whose attempt has given one. */
  void set(Sql sql, List<Ending> endings) {
    Map<Long, String> texts = new LinkedHashMap<>();
    for (Ending ending : endings) {
      String text = ending.report().descriptions().get(this);
      if (text != null) {
        texts.put(ending.claim().runId(), text);
        StaleWords.add(sql, ending.claim().runId());
      }
    }
    sql.writeAll(write, List.copyOf(texts.entrySet()));
  }

  /** Gives a subquery that selects this description for the run whose id is in that column. */
  public String of(String idColumn) {
    return "(select said from " + table + " where " + table + ".run_id = " + idColumn + ")";
  }
}
