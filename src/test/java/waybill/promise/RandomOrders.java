package waybill.promise;

import static java.util.stream.Collectors.joining;
import static waybill.promise.Dsl.body;
import static waybill.promise.Dsl.nest;
import static waybill.promise.Dsl.to;
import static waybill.promise.Dsl.variable;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import waybill.base.UrlEncodedForm;
import waybill.testing.Receiver;

/**
 * A list of random orders, the steps of a route that posts some of them, and a plain model of the
 * values that those posts must have. Its name decides all three.
 */
final class RandomOrders {
  private static final List<String> FIELDS = List.of("ref", "buyer", "cents", "total");
  private static final Pattern IN_JSON = Pattern.compile("\"(\\w+)\":\"?([^\",}]*)");

  /** The marks for which jq's truth differs from that of other languages are among these. */
  private static final List<String> MARKS =
      List.of("null", "false", "true", "0", "\"\"", "\"false\"", "[]");

  record Order(
      int number, BigInteger id, String buyer, BigDecimal price, int quantity, String mark) {
    boolean isMarked() {
      return !mark.equals("null") && !mark.equals("false");
    }

    String json() {
      return "{\"n\": %d, \"id\": %s, \"buyer\": \"%s\", \"price\": %s, \"quantity\": %d, \"mark\": %s}"
          .formatted(number, id, buyer, price.toPlainString(), quantity, mark);
    }

    List<String> values() {
      return List.of(
          id.toString(),
          buyer,
          price.movePointRight(2).setScale(0, RoundingMode.FLOOR).toPlainString(),
          price.multiply(BigDecimal.valueOf(quantity)).stripTrailingZeros().toPlainString());
    }
  }

  private final String name;
  private final List<Order> orders = new ArrayList<>();
  private final BigInteger wanted;
  private final String charset;
  private final int selection;
  private final int carrier;

  RandomOrders(String name) {
    SplittableRandom random = new SplittableRandom(name.hashCode());
    this.name = name;
    BigInteger first = BigInteger.TEN.pow(List.of(3, 18, 30).get(random.nextInt(3)));
    int count = List.of(0, 1, 2, 2, 4).get(random.nextInt(5));
    for (int n = 0; n < count; n++) {
      orders.add(
          new Order(
              n,
              first.add(BigInteger.valueOf(count - n)),
              List.of("Lee", "Jürgen Weiß", "Œuvre 5€", "a&b=c").get(random.nextInt(4)),
              BigDecimal.valueOf(
                  1 + random.nextInt(9999), List.of(1, 2, 2, 10, -5).get(random.nextInt(5))),
              1 + random.nextInt(30),
              MARKS.get(random.nextInt(MARKS.size()))));
    }
    wanted = first.add(BigInteger.ONE);
    charset = List.of("", "UTF-8", "ISO-8859-15", "windows-1252", "UTF-16").get(random.nextInt(5));
    selection = random.nextInt(4);
    carrier = random.nextInt(3);
  }

  /** What the service answers. Without a charset, it begins with a byte-order mark. */
  Receiver.Answer answer() {
    String json =
        "{\"wanted\": %s, \"orders\": [%s]}"
            .formatted(wanted, orders.stream().map(Order::json).collect(joining(", ")));
    return charset.isEmpty()
        ? Receiver.Answer.json(200, "\uFEFF" + json)
        : new Receiver.Answer(
            200,
            Map.of("Content-Type", "application/json;charset=" + charset),
            json,
            Charset.forName(charset));
  }

  /** The orders that the steps must post. */
  List<Order> selected() {
    return switch (selection) {
      case 0, 1 -> orders.stream().filter(Order::isMarked).toList();
      case 2 -> orders.stream().filter(order -> order.id().equals(wanted)).toList();
      default -> orders.stream().sorted(Comparator.comparing(Order::id)).limit(1).toList();
    };
  }

  /** The steps. {@code effect} is the jq that names the effect of posting an order. */
  List<Object> steps(String effect) {
    List<Object> post = new ArrayList<>();
    post.add(variable("id", effect));
    post.add(
        body(
            "{ref: .id, buyer, cents: (.price * 100 | floor), total: (.price * .quantity + 0.1 - 0.1)}"));
    if (carrier == 1) {
      post.add(
          Map.of(
              "setHeader",
              Map.of("name", "Content-Type", "constant", UrlEncodedForm.TYPE + "; charset=UTF-8")));
    } else if (carrier == 2) {
      FIELDS.forEach(field -> post.add(variable(field, "." + field)));
      post.add(body("{}"));
    }
    String query = FIELDS.stream().map(field -> field + "={" + field + "}").collect(joining(","));
    post.add(
        to(
            "destination:plain?fail=422&path=/order/{id}"
                + (carrier == 2 ? "&query=" + query : "")));
    String items =
        List.of(
                ".orders",
                ".orders[] | select(.mark)",
                ".wanted as $id | .orders[] | select(.id == $id)",
                ".orders | sort_by(.id) | .[:1][]")
            .get(selection);
    return List.of(
        to("destination:plain?method=GET&path=/orders/" + name),
        nest(
            "split",
            Map.of("jq", items),
            selection == 0 ? List.of(nest("filter", Map.of("jq", ".mark"), post)) : post));
  }

  /**
   * The values of a post as they are written in it, apart from zeros that end the total's fraction.
   */
  static List<String> valuesIn(Receiver.Call call) {
    Map<String, String> fields = new HashMap<>();
    if (call.body().startsWith("{\"")) {
      IN_JSON
          .matcher(call.body())
          .results()
          .forEach(field -> fields.put(field.group(1), field.group(2)));
    } else {
      fields.putAll(call.form());
    }
    fields.computeIfPresent(
        "total",
        (field, total) -> total.matches("\\d+\\.\\d+") ? total.replaceFirst("\\.?0*$", "") : total);
    return FIELDS.stream().map(fields::get).toList();
  }
}
