package waybill.store;

class H2StoreTest extends StoreContract {
  @Override
  Engine engine() {
    return new H2(folder);
  }
}
