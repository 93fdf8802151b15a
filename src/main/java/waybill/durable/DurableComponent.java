package waybill.durable;

import waybill.durable.dispatch.Dispatcher;

/** {@code durable:NAME}: sending to it adds a step, and consuming from it runs the due ones. */
public final class DurableComponent extends DeclaredComponent {
  private final Dispatcher dispatcher;

  public DurableComponent(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  @Override
  protected DeclaredEndpoint newEndpoint() {
    return new DurableEndpoint(dispatcher);
  }

  /**
   * False, because Camel percent-encodes the options of a {@code from}, so they must be decoded.
   */
  @Override
  public boolean useRawUri() {
    return false;
  }
}
