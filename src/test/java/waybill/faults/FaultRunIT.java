package waybill.faults;

import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import waybill.testing.Ci;
import waybill.testing.Packaged;
import waybill.testing.TestDatabase;

/** One node on H2, or three on PostgreSQL. The properties faults, leads and seed make it long. */
class FaultRunIT {
  @AutoClose private final Packaged world = new Packaged();

  @Test
  void everyAcceptedItemEndsExactlyOnceWhateverFails() throws Exception {
    FaultRun run =
        new FaultRun(
            world,
            TestDatabase.isPostgres() ? 3 : 1,
            Integer.getInteger("leads", Ci.size(600, 100)),
            Long.getLong("seed", 1));

    Map<String, Integer> faults = run.run(Integer.getInteger("faults", Ci.size(9, 3)));

    System.out.println(faults + ", " + world.flowfinity.calls().size() + " calls to Flowfinity");
  }
}
