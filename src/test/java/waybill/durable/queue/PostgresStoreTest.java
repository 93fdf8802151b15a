package waybill.durable.queue;

import waybill.durable.db.DatabaseEngine;
import waybill.testing.OneDatabase;
import waybill.testing.TestDatabase;

@OneDatabase
class PostgresStoreTest extends StoreContract {
  @Override
  DatabaseEngine engine() {
    return TestDatabase.postgres();
  }
}
