package waybill.store;

import waybill.testing.TestDatabase;

class PostgresStoreTest extends StoreContract {
  @Override
  Engine engine() {
    return TestDatabase.postgres();
  }
}
