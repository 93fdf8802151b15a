package waybill.durable.patterns;

import java.util.Set;
import java.util.regex.Pattern;

/** What a URI tells of a call through one of Camel's own components. */
public final class StockEndpoints {
  private static final Set<String> WITHOUT_EFFECT = Set.of("direct", "bean", "log");
  private static final Pattern QUERY =
      Pattern.compile(
          "(?is)\\s*(select|with|values)\\b(?!.*(?<!for )\\b(insert|update|delete|merge|into)\\b).*");

  private StockEndpoints() {}

  /** Whether the component with this scheme may have an effect outside Waybill. */
  public static boolean reachesOutside(String scheme) {
    return !WITHOUT_EFFECT.contains(scheme);
  }

  /** Whether the SQL statement changes nothing. */
  public static boolean isQuery(String statement) {
    return QUERY.matcher(statement).matches();
  }
}
