package waybill.durable.queue;

import waybill.durable.db.DatabaseEngine;
import waybill.durable.db.H2;
import waybill.testing.OneDatabase;

@OneDatabase
class H2StoreTest extends StoreContract {
  @Override
  DatabaseEngine engine() {
    return new H2(folder);
  }
}
