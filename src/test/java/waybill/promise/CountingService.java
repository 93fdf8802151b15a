package waybill.promise;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import waybill.base.Digest;
import waybill.base.Json;
import waybill.durable.journal.Call;
import waybill.testing.InProcess;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/**
 * A service that counts each effect, and fails at random. The seed, the effect and the number of
 * its call decide the fault, so the threads' timing does not.
 */
final class CountingService extends Receiver {
  private final long seed;
  private final InProcess world;
  private final Consumer<String> cancel;
  private final Map<String, Integer> made = new LinkedHashMap<>();
  private final Map<String, List<String>> values = new HashMap<>();
  private final Set<String> standing = new HashSet<>();
  private final Set<String> keys = new HashSet<>();
  private final Map<String, Integer> tries = new HashMap<>();
  private final Set<String> broken = new HashSet<>();
  private final List<String> log = new ArrayList<>();
  private boolean faulty = true;
  private int crashesLeft;

  /** A cancel is given the name of a flow, in the middle of one of its calls. */
  CountingService(long seed, InProcess world, int crashes, Consumer<String> cancel) {
    super(world.clock);
    this.seed = seed;
    this.world = world;
    this.crashesLeft = crashes;
    this.cancel = cancel;
  }

  /** From now on, only the effects that are broken for good fail. */
  synchronized void calmDown() {
    faulty = false;
  }

  /** How often each effect happened, in the order of their first times. */
  synchronized Map<String, Integer> made() {
    return new LinkedHashMap<>(made);
  }

  /** The values of each order that was posted, by its effect. */
  synchronized Map<String, List<String>> values() {
    return Map.copyOf(values);
  }

  /** The effects that happened and were not undone. */
  synchronized Set<String> standing() {
    return Set.copyOf(standing);
  }

  synchronized boolean isBrokenFor(String flow) {
    return broken.contains(flow);
  }

  synchronized Stream<String> log(String flow) {
    return List.copyOf(log).stream().filter(line -> line.contains(flow + "_"));
  }

  @Override
  public synchronized Answer normally(Call call) {
    int before = made.values().stream().mapToInt(times -> times).sum();
    Answer answer = serve(call);
    boolean effect = made.values().stream().mapToInt(times -> times).sum() > before;
    log.add(
        String.join(
            " ",
            call.path(),
            call.body(),
            keyOf(call).orElse(""),
            "-> " + answer.status(),
            effect ? "with effect" : "",
            world.hasCrashed() ? "in a crash" : ""));
    return answer;
  }

  private Answer serve(Call call) {
    if (world.hasCrashed()) {
      return Answer.HANG_UP; // a process that is dead sends nothing
    } else if (call.method().equals("HEAD")) {
      return Answer.status(404);
    }
    String[] path = call.path().split("/", -1);
    String kind = path[1];
    String id = path.length > 2 ? path[2] : call.json().path("id").asText();
    String flow = id.substring(0, id.indexOf('_'));
    if (!kind.equals("undo") && dice(id, 0).nextInt(300) == 0) {
      broken.add(flow);
      return Answer.status(400);
    }
    SplittableRandom dice = dice(kind + id, tries.merge(kind + id, 1, Integer::sum));
    boolean early = dice.nextBoolean();
    int fault = faulty ? dice.nextInt(200) : Integer.MAX_VALUE;
    if (fault < 3 && crashesLeft > 0) {
      crashesLeft--;
      world.crash();
      return after(early, call, kind, id, Answer.HANG_UP);
    } else if (fault == 3) {
      cancel.accept(flow);
    } else if (fault == 4 && !kind.equals("job")) {
      return Answer.status(422);
    } else if (fault < 25) {
      return after(early, call, kind, id, fault < 18 ? Answer.HANG_UP : Answer.status(504));
    } else if (fault < 40) {
      return after(
          early, call, kind, id, Answer.status(List.of(500, 502, 520, 524).get(fault % 4)));
    } else if (fault < 46) {
      return fault < 43 ? Answer.status(503) : Answer.status(429, "Retry-After", "30");
    } else if (fault < 56 && kind.equals("create")) {
      return after(false, call, kind, id, Answer.status(202, "Location", "/job/" + id));
    }
    return apply(call, kind, id);
  }

  private SplittableRandom dice(String text, int number) {
    return new SplittableRandom(
        HexFormat.fromHexDigitsToLong(Digest.of(seed + " " + text + " " + number), 0, 16));
  }

  private Answer after(boolean early, Call call, String kind, String id, Answer answer) {
    if (!early) {
      apply(call, kind, id);
    }
    return answer;
  }

  private static Optional<String> keyOf(Call call) {
    return Optional.ofNullable(call.header("Idempotency-Key"))
        .or(() -> Optional.ofNullable(Json.parseOrMissing(call.body()).path("key").textValue()));
  }

  private Answer apply(Call call, String kind, String id) {
    switch (kind) {
      case "look" -> {
        return Answer.json(standing.contains(id) ? 200 : 404, "{}");
      }
      case "orders" -> {
        return new RandomOrders(id).answer();
      }
      case "job" -> {
        return Answer.json(200, "{}");
      }
      case "undo" -> standing.removeIf(effect -> effect.startsWith(id));
      default -> {
        if (kind.equals("set") ? !standing.contains(id) : keyOf(call).map(keys::add).orElse(true)) {
          made.merge(id, 1, Integer::sum);
          standing.add(id);
          if (kind.equals("order")) {
            values.put(id, RandomOrders.valuesIn(call));
          }
        }
      }
    }
    return Answer.json(201, "{}");
  }
}
