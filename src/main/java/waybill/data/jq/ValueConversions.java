package waybill.data.jq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.StreamCache;
import org.apache.camel.TypeConverterExists;
import org.apache.camel.converter.stream.ByteArrayInputStreamCache;
import org.apache.camel.converter.stream.FileInputStreamCache;
import org.apache.camel.converter.stream.InputStreamCache;
import org.apache.camel.spi.DataFormatFactory;
import org.apache.camel.spi.TypeConverterRegistry;
import org.apache.camel.support.TypeConverterSupport;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.Json;
import waybill.base.PlainDecimal;
import waybill.durable.Hold;
import waybill.durable.journal.ExchangePayloads;

/** Makes Simple and Camel's patterns see a value as jq does: its charset, and all of its digits. */
final class ValueConversions {
  private final TypeConverterRegistry registry;

  private ValueConversions(TypeConverterRegistry registry) {
    this.registry = registry;
  }

  static void install(CamelContext context) {
    context
        .getRegistry()
        .bind("jackson", DataFormatFactory.class, (DataFormatFactory) ExactJson::new);
    TypeConverterRegistry registry = context.getTypeConverterRegistry();
    TypeConverterExists usual = registry.getTypeConverterExists();
    registry.setTypeConverterExists(TypeConverterExists.Override);
    new ValueConversions(registry).addAll();
    registry.setTypeConverterExists(usual);
  }

  private void addAll() {
    for (Class<?> bytes :
        List.of(
            byte[].class,
            StreamCache.class,
            InputStreamCache.class,
            ByteArrayInputStreamCache.class,
            FileInputStreamCache.class)) {
      add(bytes, String.class, ValueConversions::text);
    }
    add(
        JsonNode.class,
        String.class,
        (exchange, json) -> json.isContainerNode() ? Json.indented(json) : Json.asText(json));
    add(Double.class, String.class, (exchange, number) -> Json.asText(Json.of(number)));
    // Simple compares two values as longs if both convert, which would make 100.5 equal to 100.
    for (Class<? extends BigDecimal> decimal : List.of(BigDecimal.class, PlainDecimal.class)) {
      add(decimal, String.class, (exchange, number) -> PlainDecimal.of(number).toString());
      add(decimal, Long.class, (exchange, number) -> number.longValueExact());
      add(decimal, Integer.class, (exchange, number) -> number.intValueExact());
    }
  }

  /** The Content-Type that describes the value, which only the message's body has. */
  @SuppressWarnings("ReferenceEquality") // an equal value may be a variable
  static @Nullable String typeOf(Exchange exchange, @Nullable Object value) {
    return value == exchange.getMessage().getBody()
        ? exchange.getMessage().getHeader(Exchange.CONTENT_TYPE, String.class)
        : null;
  }

  /** Holds the step if the bytes are not text in their charset. */
  static String text(@Nullable Exchange exchange, Object value) {
    if (exchange == null) {
      return new String(ExchangePayloads.bytes(value), UTF_8);
    }
    byte[] bytes = ExchangePayloads.bytes(value);
    String type = typeOf(exchange, value);
    String given = exchange.getProperty(ExchangePropertyKey.CHARSET_NAME, String.class);
    // Camel's http leaves that property behind, so it counts only if the type settles nothing.
    if (given != null && BodyText.charsetName(type).isEmpty() && !BodyText.namesJson(type)) {
      type = "text/plain; charset=" + given; // as by convertBodyTo
    } else if (type != null && type.startsWith("message/")) {
      return new String(bytes, UTF_8); // each part of a raw mail has its own charset
    }
    try {
      return BodyText.decode(bytes, type);
    } catch (IllegalArgumentException e) {
      throw new Hold(String.valueOf(e.getMessage()));
    }
  }

  private <F, T> void add(Class<F> from, Class<T> to, BiFunction<@Nullable Exchange, F, T> how) {
    registry.addTypeConverter(
        to,
        from,
        new TypeConverterSupport() {
          @Override
          @SuppressWarnings("unchecked") // the type may be long for Long, and then cannot cast
          public <R> R convertTo(Class<R> type, @Nullable Exchange exchange, Object value) {
            return (R) how.apply(exchange, from.cast(value));
          }
        });
  }
}
