package waybill.durable.dispatch;

/**
 * What start-up has read from the routes of one step, its {@code direct:} routes included.
 *
 * @param digest changes when they are edited, but not with their comments or layout
 * @param inputIsBuilt whether the routes that hand off to the step build a body for it
 * @param catchFailures whether they have a handler that may go on after a failure
 */
public record StepRoutes(String digest, boolean inputIsBuilt, boolean catchFailures) {}
