package waybill.account;

import java.util.concurrent.Callable;

/**
 * A harmless try of something outside, for the {@code check} command.
 *
 * @param settings the ones to look at if it fails
 * @param test gives what it found, or throws
 */
public record Probe(String name, String settings, Callable<String> test) {}
