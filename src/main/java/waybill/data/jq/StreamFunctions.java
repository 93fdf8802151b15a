package waybill.data.jq;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.RoundingMode;
import net.thisptr.jackson.jq.Expression;
import net.thisptr.jackson.jq.Function;
import net.thisptr.jackson.jq.PathOutput;
import net.thisptr.jackson.jq.Scope;
import net.thisptr.jackson.jq.exception.JsonQueryBreakException;
import net.thisptr.jackson.jq.exception.JsonQueryException;
import net.thisptr.jackson.jq.exception.JsonQueryUserException;
import net.thisptr.jackson.jq.path.Path;
import org.jspecify.annotations.Nullable;

/** The functions of jq 1.8 on streams and paths that the library lacks or gets wrong. */
final class StreamFunctions {
  private static final String IN_JQ =
      """
      def error: error(.);
      def first(items): limit(1; items);
      def last(items): [items] | select(length > 0)[-1];
      def skip($count; items):
        if $count < 0 then error("skip takes no negative count")
        else foreach items as $item (0; . + 1; select(. > $count) | $item) end;
      def nth($at; items): first(skip($at; items));
      def isempty(items): [first(items)] == [];
      def any(items; test): isempty(items | select(test)) | not;
      def all(items; test): isempty(items | select(test | not));
      def repeat(items): def again: items, again; again;
      def map_values(change): .[] |= change;
      def paths: paths(true);
      def pick(places): . as $whole | reduce path(places) as $at (null; setpath($at; $whole | getpath($at)));
      def walk(change):
        if type == "array" then map(walk(change))
        elif type == "object" then map_values(walk(change)) end
        | change;
      def tostream:
        def events($at):
          if (type == "array" or type == "object") and length > 0 then
            keys_unsorted as $keys | ($keys[] as $key | .[$key] | events($at + [$key])), [$at + $keys[-1:]]
          else [$at, .] end;
        events([]);
      def fromstream(events):
        foreach events as $event ([null, false];
          (if .[1] then null else .[0] end) as $value
          | if $event | length > 1 then [($value | setpath($event[0]; $event[1])), $event[0] == []]
            else [$value, ($event[0] | length) == 1] end;
          select(.[1])[0]);
      def truncate_stream(events):
        . as $depth | null | events | select(.[0] | length > $depth) | [.[0][$depth:]] + .[1:];
      def _location($line): {file: "<top-level>", $line};
      """;

  /**
   * Ends one {@link #take}. The library's labels go by name, so nested ones mix up their breaks.
   */
  private static final class Enough extends JsonQueryBreakException {
    long missing;

    Enough(long wanted) {
      super("");
      missing = wanted;
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  private StreamFunctions() {}

  static void addTo(FunctionScope functions) {
    Scope root = functions.root();
    root.addFunction(
        "limit",
        2,
        (scope, arguments, in, path, output, version) -> {
          for (JsonNode count : FunctionScope.results(arguments.get(0), scope, in)) {
            if (ExactArithmetic.decimal(count).signum() < 0) {
              throw new JsonQueryException("limit takes no negative count");
            }
            long wanted = (long) ExactArithmetic.round(count, RoundingMode.CEILING).asDouble();
            take(wanted, arguments.get(1), scope, in, path, output);
          }
        });
    // The library's error gives nothing for null, so that error(.message) could pass for success.
    functions.add(
        "error",
        1,
        (in, message) -> {
          throw new JsonQueryUserException(message.get(0));
        });
    needsJson(root, "has", 1);
    needsJson(root, "getpath", 1);
    needsJson(root, "setpath", 2);
    needsJson(root, "paths", 1);
    needsJson(root, "keys", 0);
    needsJson(root, "to_entries", 0);
    functions.define(IN_JQ);
  }

  private static void needsJson(Scope root, String name, int arity) {
    Function library = root.getFunction(name, arity);
    root.addFunction(
        name,
        arity,
        (scope, arguments, in, path, output, version) ->
            library.apply(scope, arguments, BodyInput.requireJson(in), path, output, version));
  }

  /** Passes on that many results, and computes no further one. */
  static void take(
      long count, Expression items, Scope scope, JsonNode in, @Nullable Path path, PathOutput out)
      throws JsonQueryException {
    Enough enough = new Enough(count);
    try {
      if (count > 0) {
        PathOutput counted =
            (item, at) -> {
              out.emit(item, at);
              if (--enough.missing == 0) {
                throw enough;
              }
            };
        items.apply(scope, in, path, counted, false);
      }
    } catch (Enough reached) {
      // One from further down the pipe leaves before this count has reached its end.
      if (enough.missing > 0) {
        throw reached;
      }
    }
  }
}
