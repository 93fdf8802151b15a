package waybill.operate.console;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import waybill.durable.history.History;

/** A bean by which a feature adds to the console's own pages. */
public interface ConsoleExtension {
  /** Adds to the view of the page with that template, right before the page is rendered. */
  void addTo(String template, ObjectNode view);

  /** The steps that a saved test case needs before it starts that run. */
  List<ObjectNode> setUpCase(History.Run run);

  /** Has the page include a template where its own has the slot with that name. */
  static void fill(ObjectNode view, String slot, String template) {
    view.withObjectProperty("slots").withArrayProperty(slot).add(template);
  }
}
