package waybill.durable.db;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Columns of a table, each with the way to its value in an item. They give the statements that
 * write many items at once.
 */
public final class Columns<T> {
  /** The SQL type of a column, and the array in which PostgreSQL gets its values. */
  enum Type {
    NUMBER("bigint", Long[]::new),
    COUNT("integer", Integer[]::new),
    FLAG("boolean", Boolean[]::new),
    TEXT("varchar", String[]::new),
    BYTES("bytea", byte[][]::new),
    /** An array has the microseconds since 1970, because the driver sends numbers in binary. */
    TIME("timestamp with time zone", Long[]::new);

    private final String sql;

    @SuppressWarnings("ImmutableEnumChecker") // a constructor
    final IntFunction<@Nullable Object[]> array;

    Type(String sql, IntFunction<@Nullable Object[]> array) {
      this.sql = sql;
      this.array = array;
    }
  }

  record Column<T>(String name, Type type, Function<T, ? extends @Nullable Object> value) {}

  private final String table;
  private final List<Column<T>> all = new ArrayList<>();
  private int keys;

  public Columns(String table) {
    this.table = table;
  }

  public Columns<T> number(String name, Function<T, @Nullable Long> value) {
    return with(new Column<>(name, Type.NUMBER, value));
  }

  public Columns<T> count(String name, Function<T, Integer> value) {
    return with(new Column<>(name, Type.COUNT, value));
  }

  public Columns<T> flag(String name, Function<T, Boolean> value) {
    return with(new Column<>(name, Type.FLAG, value));
  }

  public Columns<T> text(String name, Function<T, @Nullable String> value) {
    return with(new Column<>(name, Type.TEXT, value));
  }

  public Columns<T> bytes(String name, Function<T, byte @Nullable []> value) {
    return with(new Column<>(name, Type.BYTES, value));
  }

  public Columns<T> time(String name, Function<T, @Nullable Instant> value) {
    return with(new Column<>(name, Type.TIME, value));
  }

  /** Declares the columns so far to be the table's key. No two items of a write may share one. */
  public Columns<T> asKey() {
    keys = all.size();
    return this;
  }

  private Columns<T> with(Column<T> column) {
    all.add(column);
    return this;
  }

  public SetWrite<T> insert() {
    return write(into() + " values (" + each(all, any -> "?", ", ") + ")", insertGiven());
  }

  /** Sets the other columns of the rows with the items' keys. */
  public SetWrite<T> update() {
    return write(
        "update %s set %s where %s"
            .formatted(table, each(rest(), this::toNumbered, ", "), keyIsNumbered()),
        "update %s set %s from %s where %s"
            .formatted(
                table,
                each(rest(), column -> column.name + " = given." + column.name, ", "),
                given(),
                keyIsIn("given")));
  }

  public SetWrite<T> delete() {
    return write(
        "delete from " + table + " where " + keyIsNumbered(),
        "delete from " + table + " using " + given() + " where " + keyIsIn("given"));
  }

  /** Inserts each item, or sets the other columns of the row that has its key. */
  public SetWrite<T> upsert() {
    return write(
        "merge into %s (%s) key (%s) values (%s)"
            .formatted(table, names(all), names(key()), each(all, any -> "?", ", ")),
        onConflict(each(rest(), column -> column.name + " = excluded." + column.name, ", ")));
  }

  /**
   * Inserts each item, or changes the row that has its key.
   *
   * @param assignments they name the item as {@code excluded}, and the row by its table
   */
  public SetWrite<T> upsert(String assignments) {
    return write(
        ("merge into %s using (values (%s)) as excluded(%s) on %s when matched then update set %s"
                + " when not matched then insert (%s) values (%s)")
            .formatted(
                table,
                each(all, column -> "cast(? as " + column.type.sql + ")", ", "),
                names(all),
                keyIsIn("excluded"),
                assignments,
                names(all),
                each(all, column -> "excluded." + column.name, ", ")),
        onConflict(assignments));
  }

  private SetWrite<T> write(String forOne, String forArrays) {
    return new SetWrite<>(List.copyOf(all), forOne, forArrays);
  }

  private String into() {
    return "insert into " + table + " (" + names(all) + ")";
  }

  private String insertGiven() {
    return into() + " select * from " + given();
  }

  private String onConflict(String assignments) {
    return insertGiven() + " on conflict (" + names(key()) + ") do update set " + assignments;
  }

  /** PostgreSQL's arrays as the table {@code given}. */
  private String given() {
    return "(select %s from unnest(%s) as arrays(%s)) as given"
        .formatted(
            each(
                all,
                column ->
                    column.type == Type.TIME
                        ? "timestamptz 'epoch' + %s * interval '1 microsecond' as %1$s"
                            .formatted(column.name)
                        : column.name,
                ", "),
            each(all, any -> "?", ", "),
            names(all));
  }

  private String keyIsIn(String other) {
    return each(
        key(), column -> table + "." + column.name + " = " + other + "." + column.name, " and ");
  }

  private String keyIsNumbered() {
    return each(key(), this::toNumbered, " and ");
  }

  private String toNumbered(Column<T> column) {
    return column.name + " = ?" + (all.indexOf(column) + 1);
  }

  private List<Column<T>> key() {
    return all.subList(0, keys);
  }

  private List<Column<T>> rest() {
    return all.subList(keys, all.size());
  }

  private String names(List<Column<T>> columns) {
    return each(columns, Column::name, ", ");
  }

  private String each(List<Column<T>> columns, Function<Column<T>, String> sql, String between) {
    return columns.stream().map(sql).collect(Collectors.joining(between));
  }
}
