package waybill.app.binary;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.NumericNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.http.base.HttpOperationFailedException;
import org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy;
import org.apache.camel.processor.aggregate.GroupedExchangeAggregationStrategy;
import org.apache.camel.processor.aggregate.GroupedMessageAggregationStrategy;
import org.apache.camel.processor.aggregate.StringAggregationStrategy;
import org.apache.camel.processor.aggregate.UseLatestAggregationStrategy;
import org.apache.camel.processor.aggregate.UseOriginalAggregationStrategy;
import org.graalvm.nativeimage.hosted.Feature;
import org.graalvm.nativeimage.hosted.RuntimeReflection;
import org.springframework.util.LinkedCaseInsensitiveMap;
import waybill.base.PlainDecimal;

/** The classes that a route may name, or call by Simple. docs/routes.md has the same list. */
public final class NamedInRoutes implements Feature {
  private static final List<Class<?>> STRATEGIES =
      List.of(
          GroupedBodyAggregationStrategy.class,
          GroupedExchangeAggregationStrategy.class,
          GroupedMessageAggregationStrategy.class,
          StringAggregationStrategy.class,
          UseLatestAggregationStrategy.class,
          UseOriginalAggregationStrategy.class);
  private static final List<Class<?>> TEXT_AND_NUMBERS =
      List.of(
          Object.class,
          String.class,
          Character.class,
          Boolean.class,
          Integer.class,
          Long.class,
          Double.class,
          Float.class,
          BigDecimal.class,
          PlainDecimal.class,
          BigInteger.class,
          Math.class,
          UUID.class,
          URI.class,
          URLEncoder.class,
          URLDecoder.class,
          InputStream.class);
  private static final List<Class<?>> TIMES =
      List.of(
          Instant.class,
          Duration.class,
          LocalDate.class,
          LocalTime.class,
          LocalDateTime.class,
          OffsetDateTime.class,
          ZonedDateTime.class,
          Date.class,
          Timestamp.class);
  private static final List<Class<?>> COLLECTIONS =
      List.of(
          List.class,
          Set.class,
          Map.class,
          Map.Entry.class,
          ArrayList.class,
          HashSet.class,
          LinkedHashSet.class,
          HashMap.class,
          LinkedHashMap.class,
          TreeMap.class,
          LinkedCaseInsensitiveMap.class);
  private static final List<Class<?>> JSON =
      List.of(
          JsonNode.class,
          ObjectNode.class,
          ArrayNode.class,
          TextNode.class,
          NumericNode.class,
          BooleanNode.class,
          NullNode.class);
  private static final List<Class<?>> EXCHANGES =
      List.of(
          Exchange.class,
          Message.class,
          Throwable.class,
          SQLException.class,
          HttpOperationFailedException.class);

  @Override
  public void beforeAnalysis(BeforeAnalysisAccess access) {
    Stream.of(STRATEGIES, TEXT_AND_NUMBERS, TIMES, COLLECTIONS, JSON, EXCHANGES)
        .flatMap(List::stream)
        .forEach(NamedInRoutes::open);
    access.registerSubtypeReachabilityHandler((analysis, type) -> name(type), Throwable.class);
  }

  /** Camel finds a method by going through those that each supertype declares. */
  private static void open(Class<?> type) {
    RuntimeReflection.register(type);
    RuntimeReflection.registerAllMethods(type);
    RuntimeReflection.registerAllDeclaredMethods(type);
    RuntimeReflection.registerAllConstructors(type);
    RuntimeReflection.register(type.getMethods());
    if (!Modifier.isAbstract(type.getModifiers())) {
      RuntimeReflection.register(type.getConstructors());
    }
  }

  /** A route may catch each exception that the binary can throw, and throw it with a message. */
  private static void name(Class<?> exception) {
    if (Modifier.isPublic(exception.getModifiers())
        && exception
            .getName()
            .matches(
                "(java|javax|jakarta|waybill|org\\.apache|org\\.springframework|com\\.fasterxml|net\\.thisptr|org\\.eclipse\\.angus)\\..*")) {
      RuntimeReflection.register(exception);
      for (Constructor<?> constructor : exception.getConstructors()) {
        if (!Modifier.isAbstract(exception.getModifiers())
            && List.of(List.of(), List.of(String.class))
                .contains(List.of(constructor.getParameterTypes()))) {
          RuntimeReflection.register(constructor);
        }
      }
    }
  }
}
