package waybill.promise;

import static java.util.stream.Collectors.joining;
import static waybill.promise.Dsl.body;
import static waybill.promise.Dsl.branchOptions;
import static waybill.promise.Dsl.nest;
import static waybill.promise.Dsl.simple;
import static waybill.promise.Dsl.to;
import static waybill.promise.Dsl.variable;
import static waybill.promise.Dsl.wrongIf;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import waybill.base.Json;

/**
 * A flow made at random of the kept patterns, and the effects that one run of it must have. An
 * effect is named {@code FLOW_STEP-INSTANCE_CALL_POSITION}; the variable {@code at} holds the
 * position.
 */
final class RandomFlow {

  /**
   * Where the steps being made will run: in which durable step, and at which positions of its
   * instances.
   */
  private record Place(int step, List<Position> positions, int depth, boolean ownRun) {
    Place with(List<Position> others) {
      return new Place(step, others, depth + 1, ownRun);
    }

    /** In a step that is handed off from here. */
    Place in(int next, boolean inOwnRun) {
      return new Place(
          next,
          positions.stream().map(outer -> new Position(outer.at(), outer.at())).toList(),
          depth + 1,
          inOwnRun);
    }
  }

  private record Position(String instance, String at) {}

  final String name;
  final boolean isSaga;

  /** The option by which it starts itself, or empty. */
  final String trigger;

  /** For each effect that follows a join or a signal, those that must have come before it. */
  final Map<String, Set<String>> after = new TreeMap<>();

  /** The effects of the run itself, and those of the runs that it starts. */
  final Set<String> effects = new TreeSet<>();

  final Set<String> effectsOfOwnRuns = new TreeSet<>();
  final Set<String> ownFlows = new TreeSet<>();

  /** For each effect that posts an order, the values that it must have. */
  final Map<String, List<String>> values = new TreeMap<>();

  private final Random random;
  private final Random edits;
  private final boolean edited;
  private final String url;
  private final List<Object> routes = new ArrayList<>();
  private int ids;

  /** The same seed gives the same flow. Its edited form has added calls and changed bodies. */
  RandomFlow(long seed, boolean edited, String url) {
    this.name = "f" + seed;
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.edits = new Random(random.nextLong());
    this.edited = edited;
    this.url = url;
    this.isSaga = random.nextBoolean();
    this.trigger = List.of("", "", "every=999d", "webhook=hmac").get(random.nextInt(4));
    List<Object> steps = new ArrayList<>(List.of(variable("at", "\"x\"")));
    steps.addAll(block(new Place(0, List.of(new Position("x", "x")), 0, false)));
    step(name, 0, false, steps);
  }

  /** As JSON, which is YAML too. */
  String yaml() {
    return Json.of(routes).toPrettyString();
  }

  private void step(String step, int number, boolean ownRun, List<Object> steps) {
    boolean undone = isSaga && !ownRun;
    String options =
        Stream.of(
                number == 0 ? trigger : "",
                undone ? "undo=durable:" + step + "-undo" : "",
                number == 0 && !trigger.startsWith("every") ? "orderBy=" + name : "")
            .filter(option -> !option.isEmpty())
            .collect(joining("&"));
    route("durable:" + step + (options.isEmpty() ? "" : "?" + options), steps);
    if (undone) {
      route(
          "durable:" + step + "-undo",
          List.of(
              variable("id", prefix(number)),
              to("destination:plain?method=DELETE&path=/undo/{id}")));
    }
  }

  private String prefix(int step) {
    return "\"%s_s%d-\\(variable(\"in%2$d\") // \"x\")_\"".formatted(name, step);
  }

  private void route(String uri, List<Object> steps) {
    routes.add(Map.of("from", new TreeMap<>(Map.of("uri", uri, "steps", steps))));
  }

  private List<Object> block(Place place) {
    List<Object> steps = new ArrayList<>();
    for (int left = 1 + random.nextInt(place.depth() == 0 ? 4 : 2); left > 0; left--) {
      steps.addAll(
          place.depth() >= 3 || effects.size() > 12 || random.nextInt(5) < 2
              ? call(place)
              : pattern(place));
    }
    return steps;
  }

  private List<Object> pattern(Place place) {
    Place inside = place.with(place.positions());
    int id = ++ids;
    return switch (random.nextInt(24)) {
      case 0, 1, 2 ->
          repeated(id, place, "split", branchOptions(random, "jq", "[0, 1]"), "${body}");
      case 3 ->
          repeated(
              id,
              place,
              "loop",
              new TreeMap<>(Map.of("constant", "2", "copy", random.nextBoolean())),
              "${exchangeProperty.CamelLoopIndex}");
      case 4 -> {
        List<Object> branches =
            List.of(
                nest("pipeline", Map.of(), block(inside)),
                nest("pipeline", Map.of(), block(inside)));
        yield List.of(nest("multicast", branchOptions(random, "id", name + "m" + id), branches));
      }
      case 5 -> RandomWords.chosen(block(inside));
      case 6 -> RandomWords.caught(block(inside), block(inside));
      case 7 -> RandomWords.finished(block(inside));
      case 8 -> {
        route("direct:" + name + "d" + id, block(inside));
        yield List.of(to("direct:" + name + "d" + id));
      }
      case 9 ->
          List.of(to("run:wait?for=" + (1 + random.nextInt(5)) + "m&since=${variable.receivedAt}"));
      case 10, 11 -> handOff(id, place, false, this::join);
      case 12, 13 -> handOff(id, place, false, this::signal);
      case 14, 15, 16, 17 -> orders(id, place);
      case 21, 22 -> RandomWords.stored(name + "-" + id, block(inside));
      case 23 -> collected(id, place);
      default -> handOff(id, place, random.nextInt(3) == 0, this::block);
    };
  }

  /** An item, whose effect is made by the batch that gets it. */
  private List<Object> collected(int id, Place place) {
    String step = name + "s" + id;
    Place batch = place.in(id, true);
    ownFlows.add(step);
    route("durable:" + step + "?collect=3&within=1m", RandomWords.eachItem("in" + id, call(batch)));
    return List.of(body("[variable(\"at\")]"), to("durable:" + step));
  }

  /** Posts some of a list of orders, with values that it computes. */
  private List<Object> orders(int id, Place place) {
    RandomOrders orders = new RandomOrders(name + "_o" + id);
    for (RandomOrders.Order order : orders.selected()) {
      expect(place, "c" + id + "n" + order.number())
          .forEach(effect -> values.put(effect, order.values()));
    }
    return orders.steps(prefix(place.step()) + " + \"c" + id + "n\\(.n)_\" + variable(\"at\")");
  }

  /** Notes the effects that a call must have at each position of its place, and gives them. */
  private List<String> expect(Place place, String call) {
    List<String> names =
        place.positions().stream()
            .map(
                each ->
                    "%s_s%d-%s_%s_%s"
                        .formatted(name, place.step(), each.instance(), call, each.at()))
            .toList();
    (place.ownRun() ? effectsOfOwnRuns : effects).addAll(names);
    return names;
  }

  /** A split or loop of two rounds, each at a position of its own. */
  private List<Object> repeated(
      int id, Place place, String pattern, Map<String, Object> options, String round) {
    List<Position> positions =
        place.positions().stream()
            .flatMap(
                outer ->
                    Stream.of(".0", ".1")
                        .map(each -> new Position(outer.instance(), outer.at() + each)))
            .toList();
    List<Object> steps =
        new ArrayList<>(List.of(simple("at", "${variable.at" + id + "}." + round)));
    steps.addAll(block(place.with(positions)));
    return List.of(
        simple("at" + id, "${variable.at}"),
        nest(pattern, options, steps),
        simple("at", "${variable.at" + id + "}"));
  }

  /** Two branches, and a step that must come after all of their effects. */
  private List<Object> join(Place place) {
    Set<String> known = Set.copyOf(effects);
    List<Object> steps = new ArrayList<>(handOff(++ids, place, false, this::block));
    steps.addAll(handOff(++ids, place, false, this::block));
    Set<String> branches = effectsSince(known);
    int id = ++ids;
    steps.add(simple("in" + id, "${variable.at}"));
    steps.add(to("durable:" + name + "s" + id + "?join=true"));
    List<Object> joined = new ArrayList<>(List.of(wrongIf("length != 2")));
    joined.addAll(callAfter(branches, place.in(id, place.ownRun())));
    step(name + "s" + id, id, place.ownRun(), joined);
    return steps;
  }

  /** One branch sends a signal after a call. Another awaits it, and then in vain a second one. */
  private List<Object> signal(Place place) {
    String key = "key=" + name + "-" + ++ids + "-${variable.at}";
    Set<String> known = Set.copyOf(effects);
    List<Object> steps =
        new ArrayList<>(
            handOff(
                ++ids,
                place,
                false,
                inner ->
                    Stream.concat(
                            call(inner).stream(),
                            Stream.of(body("{at: variable(\"at\")}"), to("run:signal?" + key)))
                        .toList()));
    Set<String> sender = effectsSince(known);
    steps.addAll(
        handOff(
            ++ids,
            place,
            false,
            inner ->
                Stream.of(
                        List.of(to("run:await?" + key), wrongIf(".at != variable(\"at\")")),
                        callAfter(sender, inner),
                        List.of(to("run:await?for=2m&" + key), wrongIf(". != null")))
                    .flatMap(List::stream)
                    .toList()));
    return steps;
  }

  private Set<String> effectsSince(Set<String> known) {
    return effects.stream().filter(effect -> !known.contains(effect)).collect(Collectors.toSet());
  }

  /** With several instances of the step, it is not told apart which effects are whose. */
  private List<Object> callAfter(Set<String> earlier, Place place) {
    Set<String> known = Set.copyOf(effects);
    List<Object> steps = call(place);
    if (place.positions().size() == 1) {
      effectsSince(known).forEach(effect -> after.put(effect, earlier));
    }
    return steps;
  }

  private List<Object> handOff(
      int id, Place place, boolean startsRun, Function<Place, List<Object>> steps) {
    String step = name + "s" + id;

    boolean ownRun = startsRun || place.ownRun();
    step(step, id, ownRun, steps.apply(place.in(id, ownRun)));
    Object handOff = to("durable:" + step + (random.nextInt(4) == 0 ? "?delay=90s" : ""));
    if (startsRun) {
      ownFlows.add(step);
      handOff =
          nest(
              "idempotentConsumer",
              Map.of("simple", step + "-${variable.at}", "idempotentRepository", step + "-runs"),
              List.of(handOff));
    }
    return List.of(simple("in" + id, "${variable.at}"), body("{}"), handOff);
  }

  private List<Object> call(Place place) {
    String call = "c" + ++ids;
    expect(place, call);
    List<Object> steps = new ArrayList<>();
    int edit = edited ? edits.nextInt(6) : -1;
    if (edit == 0) {
      steps.addAll(
          List.of(
              effect(place, call + "added"),
              body("{id: variable(\"id\")}"),
              to("destination:plain?path=/create/{id}")));
    }
    steps.add(effect(place, call));
    steps.add(simple("nonce", random.nextInt(3) == 0 ? "${uuid}" : "none"));
    String fields =
        "id: variable(\"id\"), nonce: variable(\"nonce\")" + (edit == 1 ? ", edited: true" : "");
    String service = "destination:" + (random.nextInt(3) == 0 ? "slow" : "plain");
    String options = "fail=422&path=";
    steps.addAll(
        switch (random.nextInt(10)) {
          case 0, 1 ->
              List.of(
                  body("{" + fields + "}"),
                  to(
                      "destination:keyed?"
                          + options
                          + "/create"
                          + (random.nextBoolean() ? "/{id}" : "")));
          case 2 ->
              List.of(
                  body("{" + fields + ", key: \"\\(variable(\"runKey\")) \\(variable(\"id\"))\"}"),
                  to("destination:field?" + options + "/create/{id}"));
          case 3 ->
              List.of(
                  body("{" + fields + "}"),
                  to(
                      service
                          + (random.nextBoolean() ? "?method=PUT&" : "?repeatable=true&")
                          + options
                          + "/set/{id}"));
          case 4, 5 ->
              List.of(
                  variable("link", "\"/look/\" + variable(\"id\")"),
                  to(
                      service
                          + "?method=GET&success=200,404&"
                          + (random.nextBoolean() ? "follow={link}" : "path=/look/{id}")),
                  nest(
                      "filter",
                      Map.of("simple", "${header.CamelHttpResponseCode} == 404"),
                      List.of(
                          body("{" + fields + "}"),
                          to(service + "?redeliver=false&" + options + "/looked/{id}"))));
          case 6 ->
              List.of(
                  body("{" + fields + "} | tojson"),
                  to(url + "/stock"),
                  Map.of("removeHeaders", Map.of("pattern", "*")));
          default ->
              List.of(
                  body("{" + fields + "}"),
                  to(
                      service
                          + "?"
                          + options
                          + "/create"
                          + (random.nextInt(5) == 0 ? "" : "/{id}")));
        });
    return steps;
  }

  private Object effect(Place place, String call) {
    return variable("id", prefix(place.step()) + " + \"" + call + "_\" + variable(\"at\")");
  }
}
