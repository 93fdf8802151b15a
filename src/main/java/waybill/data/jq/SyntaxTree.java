package waybill.data.jq;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Versions;
import net.thisptr.jackson.jq.internal.javacc.ExpressionParser;
import net.thisptr.jackson.jq.internal.javacc.ParseException;
import net.thisptr.jackson.jq.internal.misc.Pair;
import org.jspecify.annotations.Nullable;

/**
 * Opens the library's syntax tree, which has neither getters nor a visitor. This is the package's
 * only reflection, and {@code binary.JqTree} registers the classes that it reaches.
 */
final class SyntaxTree {
  private static final String NODES = "net.thisptr.jackson.jq.internal.tree.";
  private static final Map<Class<?>, List<Field>> FIELDS = new ConcurrentHashMap<>();

  private SyntaxTree() {}

  static Expression parse(String text) throws ParseException {
    ExpressionParser parser = new ExpressionParser(new ParserTokens(text));
    set(parser, "version", Versions.JQ_1_6);
    return parser.Start();
  }

  /** Replaces each node with what the rule makes of it, after those below it. */
  static @Nullable Object rewrite(@Nullable Object node, UnaryOperator<Object> rule) {
    if (node instanceof List<?> list) {
      return list.stream().map(item -> rewrite(item, rule)).toList();
    } else if (node instanceof Pair<?, ?> pair) {
      return Pair.of(rewrite(pair._1, rule), rewrite(pair._2, rule));
    } else if (node == null || !node.getClass().getName().startsWith(NODES)) {
      return node;
    }
    for (Field field : fieldsOf(node)) {
      if (!field.getType().isPrimitive()) {
        set(node, field.getName(), rewrite(read(node, field), rule));
      }
    }
    return rule.apply(node);
  }

  static <T> T get(Object node, String name, Class<T> type) {
    return type.cast(requireNonNull(find(node, name)));
  }

  static <T> List<T> list(Object node, String name, Class<T> type) {
    List<?> items = get(node, name, List.class);
    return items.stream().map(type::cast).toList();
  }

  static Expression expression(Object node, String name) {
    return get(node, name, Expression.class);
  }

  static @Nullable Object find(Object node, String name) {
    return read(node, field(node, name));
  }

  /** The values of all the node's fields. */
  static List<@Nullable Object> parts(Object node) {
    List<@Nullable Object> parts = new ArrayList<>();
    if (node.getClass().getName().startsWith(NODES)) {
      fieldsOf(node).forEach(field -> parts.add(read(node, field)));
    }
    return parts;
  }

  static void set(Object node, String name, @Nullable Object value) {
    try {
      field(node, name).set(node, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static @Nullable Object read(Object node, Field field) {
    try {
      return field.get(node);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Field field(Object node, String name) {
    for (Field field : fieldsOf(node)) {
      if (field.getName().equals(name)) {
        return field;
      }
    }
    throw new IllegalStateException(node.getClass() + " has no " + name);
  }

  private static List<Field> fieldsOf(Object node) {
    return FIELDS.computeIfAbsent(node.getClass(), SyntaxTree::open);
  }

  private static List<Field> open(Class<?> own) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> type = own; type != Object.class; type = type.getSuperclass()) {
      fields.addAll(List.of(type.getDeclaredFields()));
    }
    fields.removeIf(field -> Modifier.isStatic(field.getModifiers()));
    fields.forEach(field -> field.setAccessible(true));
    return fields;
  }
}
