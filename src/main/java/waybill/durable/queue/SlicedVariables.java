package waybill.durable.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import waybill.base.Json;

/**
 * Keeps large variables out of their step's row, which many queries read. They are stored in {@code
 * step_part} before the body, at negative starts. The row has their size and an outline, as has an
 * undo's.
 */
public final class SlicedVariables {
  /** No stored variable's name ends with a colon. */
  private static final String MARK = "sliced:";

  private static final String HEAD = "{\"" + MARK + "\":\"";
  private static final int DIGITS = 10;
  private static final int LONGEST_IN_OUTLINE = 1000;

  /** The SQL for the size of the variables of a row in {@code step}, wherever they are. */
  public static final String SIZE =
      "case when variables like '%s%%' then cast(substring(variables, %s, %s) as integer) else length(variables) end"
          .formatted(HEAD, HEAD.length() + 1, DIGITS);

  private SlicedVariables() {}

  /** Gives the text for the step's row, and adds the slices if the variables need any. */
  static String forRow(long stepId, String variables, List<Slice> slices) {
    if (variables.length() <= Slice.SIZE) {
      return variables;
    }
    byte[] whole = variables.getBytes(UTF_8);
    Slice.addAll(stepId, 0, whole, -whole.length, slices);
    return inPlaceOf(whole);
  }

  /** The text for a row whose variables are in slices. */
  static String inPlaceOf(byte[] whole) {
    String size = String.valueOf(whole.length);
    return Json.text(
        Json.object().put(MARK, "0".repeat(DIGITS - size.length()) + size).setAll(outline(whole)));
  }

  /** The number of bytes in slices, which is 0 if the row has the variables themselves. */
  static int bytesOf(String inRow) {
    return inRow.startsWith(HEAD)
        ? Integer.parseInt(inRow, HEAD.length(), HEAD.length() + DIGITS, 10)
        : 0;
  }

  /** The variables, with a null in place of each long value. */
  public static ObjectNode outline(byte[] variables) {
    ObjectNode outline = Json.object();
    Json.parse(variables)
        .forEachEntry((name, value) -> outline.set(name, isShort(value) ? value : null));
    return outline;
  }

  private static boolean isShort(JsonNode value) {
    return Json.weight(value) <= LONGEST_IN_OUTLINE
        && Json.bytes(value).length <= LONGEST_IN_OUTLINE;
  }
}
