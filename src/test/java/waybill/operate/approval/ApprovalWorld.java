package waybill.operate.approval;

import java.util.List;
import org.junit.jupiter.api.AutoClose;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;

/** An integrator's routes, and what people do with the first of their open questions. */
abstract class ApprovalWorld {
  @AutoClose final OwnRoutes own = new OwnRoutes();
  final InProcess world = own.world;

  ApprovalRequests asks() {
    return new ApprovalRequests(world.store());
  }

  List<ApprovalRequest> open() {
    return world.store().db().read(sql -> asks().unanswered(sql, null, 0, 100));
  }

  void decide(boolean approved) {
    ApprovalRequest ask = open().get(0);
    world.store().db().change(sql -> asks().decide(sql, ask, approved, "test", ""));
  }

  void handTo(String approver) {
    ApprovalRequest ask = open().get(0);
    HandOvers handOvers = new HandOvers(world.store());
    world.store().db().change(sql -> handOvers.handOver(sql, ask, approver, "admin", ""));
  }
}
