package waybill.app;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.camel.component.sql.DefaultRowMapperFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.ColumnMapRowMapper;
import org.springframework.jdbc.core.RowMapper;
import waybill.base.Json;
import waybill.durable.Hold;
import waybill.durable.db.RouteConnections;

/**
 * The rows that {@code sql:} gives. JDBC's own classes put a time without a zone into the machine's
 * zone, which moves it once it is written as JSON.
 */
final class SqlRows extends DefaultRowMapperFactory {
  private static final int MOST_VALUES = 250_000;
  private static final int MOST_CHARACTERS = 16 << 20;

  private static void require(boolean withinLimits) {
    if (!withinLimits) {
      throw new Hold(
          "the select gives more than 50,000 rows, 250,000 values or 16 MB, the limits. Read it in pages, or put write: right after it.");
    }
  }

  @Override
  public RowMapper<?> newColumnRowMapper() {
    return new ColumnMapRowMapper() {
      private final boolean streaming = RouteConnections.isStreaming();
      private long values;
      private long characters;

      @Override
      public Map<String, Object> mapRow(ResultSet row, int number) throws SQLException {
        Map<String, Object> columns = super.mapRow(row, number);
        if (streaming && number == 0 && columns.size() < row.getMetaData().getColumnCount()) {
          throw new Hold("two columns of the select have one name. Give each its own, with as.");
        }
        values += columns.size();
        for (Object value : columns.values()) {
          characters +=
              value instanceof String text
                  ? text.length()
                  : value instanceof byte[] bytes
                      ? bytes.length
                      : value instanceof JsonNode || value instanceof List
                          ? value.toString().length()
                          : 0;
        }
        require(
            streaming
                || (number < RouteConnections.MOST_ROWS
                    && values <= MOST_VALUES
                    && characters <= MOST_CHARACTERS));
        return columns;
      }

      @Override
      protected @Nullable Object getColumnValue(ResultSet row, int column) throws SQLException {
        return switch (row.getMetaData().getColumnType(column)) {
          case Types.DATE -> row.getObject(column, LocalDate.class);
          case Types.TIME ->
              hasZone(row, column)
                  ? row.getObject(column, OffsetTime.class)
                  : row.getObject(column, LocalTime.class);
          case Types.TIMESTAMP ->
              hasZone(row, column)
                  ? row.getObject(column, OffsetDateTime.class)
                  : row.getObject(column, LocalDateTime.class);
          case Types.ARRAY -> itemsOf(row.getArray(column));
          case Types.OTHER -> ofOwnType(row, column);
          default -> inPlainDigits(super.getColumnValue(row, column));
        };
      }

      private @Nullable List<@Nullable Object> itemsOf(java.sql.@Nullable Array array)
          throws SQLException {
        if (array == null) {
          return null;
        }
        List<@Nullable Object> items = new ArrayList<>();
        try (ResultSet rows = array.getResultSet()) {
          while (rows.next()) {
            items.add(getColumnValue(rows, 2));
          }
        }
        return items;
      }
    };
  }

  @Override
  public RowMapper<?> newBeanRowMapper(Class<?> type) {
    RowMapper<?> beans = super.newBeanRowMapper(type);
    return (row, number) -> {
      require(number < RouteConnections.MOST_ROWS);
      return beans.mapRow(row, number);
    };
  }

  /** JSON is JSON. Any other type that JDBC does not know, apart from a UUID, is its text. */
  private static @Nullable Object ofOwnType(ResultSet row, int column) throws SQLException {
    String type = row.getMetaData().getColumnTypeName(column).toLowerCase(Locale.ROOT);
    String text = row.getString(column);
    return text == null || type.equals("uuid")
        ? row.getObject(column)
        : type.startsWith("json") ? Json.value(Json.parse(text)) : text;
  }

  /** PostgreSQL's driver gives the same JDBC type for a column with a zone and one without. */
  private static boolean hasZone(ResultSet row, int column) throws SQLException {
    return row.getMetaData().getColumnTypeName(column).endsWith("tz");
  }

  private static @Nullable Object inPlainDigits(@Nullable Object value) {
    if ((value instanceof Double || value instanceof Float)
        && Double.isFinite(((Number) value).doubleValue())) {
      return inPlainDigits(new BigDecimal(value.toString()));
    }
    return value instanceof BigDecimal ? Json.value(Json.of(value)) : value;
  }
}
