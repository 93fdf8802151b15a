package waybill.operate.console;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import waybill.base.Json;

/**
 * Lays one flow out: its steps top to bottom, each undo beside its step, and arrows for hand-offs.
 */
final class FlowDrawing {
  private static final int LEFT = 50;
  private static final int WIDTH = 290;
  private static final int HEIGHT = 50;
  private static final int ROW = 76;
  private static final int UNDO_LEFT = LEFT + WIDTH + 40;
  private static final int LONGEST_LINE = 42;

  private final Map<String, RouteOutline> routes = new LinkedHashMap<>();
  private final List<String> order = new ArrayList<>();
  private final ObjectNode view = Json.object();

  private final Map<String, Mark> marks;

  /** How one of a run's steps stands, and the anchor of its entry on the run's page. */
  record Mark(String state, String anchor) {}

  private FlowDrawing(List<RouteOutline> all, Map<String, Mark> marks) {
    all.forEach(route -> routes.put(route.name(), route));
    this.marks = marks;
  }

  /**
   * Draws a flow from each route that no other route leads to. Routes that are still left out lead
   * to each other in a cycle, and each such cycle gets a drawing too.
   */
  static List<ObjectNode> all(List<RouteOutline> routes) {
    Set<String> drawn =
        routes.stream()
            .map(RouteOutline::undo)
            .filter(Objects::nonNull)
            .collect(toCollection(HashSet::new));
    List<ObjectNode> drawings = new ArrayList<>();
    Comparator<RouteOutline> entrancesFirst =
        Comparator.comparing(
            route ->
                routes.stream()
                    .anyMatch(
                        other -> !other.equals(route) && other.next().contains(route.name())));
    for (RouteOutline start : routes.stream().sorted(entrancesFirst).toList()) {
      if (!drawn.contains(start.name())) {
        FlowDrawing drawing = new FlowDrawing(routes, Map.of());
        drawings.add(drawing.from(start));
        drawn.addAll(drawing.order);
      }
    }
    drawings.sort(Comparator.comparing(drawing -> drawing.path("flow").asText()));
    return drawings;
  }

  /**
   * Draws a run's flow, with the marks on the steps that they name. Returns nothing if the flow is
   * not loaded.
   */
  static Optional<ObjectNode> ofRun(
      List<RouteOutline> routes, String flow, Map<String, Mark> marks) {
    return routes.stream()
        .filter(route -> route.name().equals("durable:" + flow))
        .findAny()
        .map(start -> new FlowDrawing(routes, marks).from(start));
  }

  private ObjectNode from(RouteOutline start) {
    addInOrder(start, new HashSet<>());
    view.putArray("boxes");
    view.putArray("arrows");
    boolean undos = false;
    for (int row = 0; row < order.size(); row++) {
      RouteOutline route = requireNonNull(routes.get(order.get(row)));
      box(route, LEFT, row);
      for (String next : route.next()) {
        arrow(row, order.indexOf(next));
      }
      RouteOutline undo = routes.get(route.undo());
      if (undo != null) {
        undos = true;
        box(undo, UNDO_LEFT, row);
        line("undo", "M%d %d H%d".formatted(LEFT + WIDTH, middle(row), UNDO_LEFT));
      }
    }
    String flow =
        order.stream().filter(name -> name.startsWith("durable:")).findFirst().orElse(start.name());
    return view.put("flow", flow.replace("durable:", ""))
        .put("width", (undos ? UNDO_LEFT : LEFT) + WIDTH + 2)
        .put("height", order.size() * ROW - ROW + HEIGHT + 2);
  }

  /** Puts each route above the routes that it hands off to, unless those lead back to it. */
  private void addInOrder(RouteOutline route, Set<String> reached) {
    if (reached.add(route.name())) {
      for (int at = route.next().size() - 1; at >= 0; at--) {
        Optional.ofNullable(routes.get(route.next().get(at)))
            .ifPresent(next -> addInOrder(next, reached));
      }
      order.add(0, route.name());
    }
  }

  private void box(RouteOutline route, int x, int row) {
    String calls = String.join(", ", route.calls());
    Mark mark = marks.getOrDefault(route.name().replace("durable:", ""), new Mark("", ""));
    view.withArray("boxes")
        .addObject()
        .put("x", x)
        .put("y", row * ROW + 1)
        .put("width", WIDTH)
        .put("height", HEIGHT)
        .put("name", cut(route.name().replace("durable:", "")))
        .put("state", mark.state())
        .put("anchor", mark.anchor())
        .put("calls", cut(calls))
        .put("title", route.name() + (calls.isEmpty() ? "" : ": " + calls));
  }

  private void arrow(int from, int to) {
    if (to == from + 1) {
      line(
          "",
          "M%d %d V%d m-4 -6 l4 6 l4 -6"
              .formatted(LEFT + WIDTH / 2, from * ROW + HEIGHT + 1, to * ROW + 1));
    } else if (to >= 0) {
      int side = LEFT - Math.min(46, 8 + 8 * Math.abs(to - from));
      line(
          "",
          "M%d %d H%d V%d H%1$d m-6 -4 l6 4 l-6 4"
              .formatted(LEFT, middle(from) + 8, side, middle(to) - 8));
    }
  }

  private void line(String kind, String path) {
    view.withArray("arrows").addObject().put("kind", kind).put("path", path);
  }

  private static int middle(int row) {
    return row * ROW + HEIGHT / 2;
  }

  private static String cut(String text) {
    return text.length() > LONGEST_LINE ? text.substring(0, LONGEST_LINE - 1) + "…" : text;
  }
}
