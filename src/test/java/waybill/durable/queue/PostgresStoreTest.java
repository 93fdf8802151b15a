package waybill.durable.queue;

import waybill.durable.db.Engine;
import waybill.testing.OneDatabase;
import waybill.testing.TestDatabase;

@OneDatabase
class PostgresStoreTest extends StoreContract {
  @Override
  Engine engine() {
    return TestDatabase.postgres();
  }
}
