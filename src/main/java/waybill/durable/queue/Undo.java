package waybill.durable.queue;

/**
 * A step's declaration of how its effect is undone.
 *
 * @param step the step that undoes it
 * @param makes the effect in a person's words, where {@code {name}} stands for a variable
 */
public record Undo(String step, String makes) {}
