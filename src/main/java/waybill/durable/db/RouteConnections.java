package waybill.durable.db;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Connections for camel-sql. On H2 each write and commit takes the writer's turn and is synced, so
 * a route's write is as durable as Waybill's own.
 */
public final class RouteConnections {
  /**
   * How a statement that gives rows can change some too: in a delta table, or after a semicolon.
   */
  private static final Pattern MAY_WRITE =
      Pattern.compile("(?i)\\b(final|new|old)\\s+table\\b|;\\s*\\S");

  /**
   * The most rows that a route's query may give. The driver fetches one more, which shows the
   * excess.
   */
  public static final int MOST_ROWS = 50_000;

  private static final int ROWS_A_FETCH = 1000;
  private static final ThreadLocal<Boolean> STREAMING = new ThreadLocal<>();

  private RouteConnections() {}

  /** Opens a connection. */
  interface Opener {
    Connection open() throws SQLException;
  }

  /** Runs a query whose rows are fetched as they are read, so that their number needs no limit. */
  public static void streaming(Callable<?> query) throws Exception {
    STREAMING.set(true);
    try {
      query.call();
    } finally {
      STREAMING.remove();
    }
  }

  public static boolean isStreaming() {
    return STREAMING.get() != null;
  }

  /**
   * Gives a data source that asks the supplier at each connection, so the database need not be open
   * yet.
   */
  public static DataSource to(Supplier<Database> database) {
    return from(() -> database.get().connectionForRoute());
  }

  static DataSource from(Opener connections) {
    return proxy(
        DataSource.class,
        (self, method, arguments) ->
            switch (method.getName()) {
              case "getConnection" -> limited(connections.open());
              case "toString" -> "Waybill's data source";
              case "hashCode" -> System.identityHashCode(self);
              case "equals" -> self == arguments[0];
              default -> throw new SQLFeatureNotSupportedException(method.getName());
            });
  }

  static Connection takingTurns(Connection connection, Lock turn, DatabaseEngine engine) {
    return proxy(Connection.class, new Turns(connection, false, connection, turn, engine));
  }

  private static Connection limited(Connection connection) throws SQLException {
    boolean streaming = isStreaming();
    if (streaming) {
      try {
        connection.setAutoCommit(false); // or PostgreSQL's driver reads all rows at once
      } catch (SQLException e) {
        connection.close();
        throw e;
      }
    }
    return proxy(
        Connection.class,
        (self, method, arguments) -> {
          Object result = pass(connection, method, arguments);
          if (result instanceof Statement statement) {
            statement.setMaxRows(streaming ? 0 : MOST_ROWS + 1);
            statement.setFetchSize(streaming ? ROWS_A_FETCH : 0);
          }
          return result;
        });
  }

  private static @Nullable Object pass(Object target, Method method, Object[] arguments)
      throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw requireNonNull(e.getCause());
    }
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            RouteConnections.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private record Turns(
      Object target, boolean onlyReads, Connection connection, Lock turn, DatabaseEngine engine)
      implements InvocationHandler {
    @Override
    public @Nullable Object invoke(Object self, Method method, Object[] arguments)
        throws Throwable {
      String name = method.getName();
      if (onlyReads || !(name.startsWith("execute") || name.equals("commit"))) {
        Object result = call(method, arguments);
        return result instanceof PreparedStatement statement && name.equals("prepareStatement")
            ? proxy(
                PreparedStatement.class,
                new Turns(
                    statement,
                    isRead(statement, arguments[0].toString()),
                    connection,
                    turn,
                    engine))
            : result;
      }
      turn.lock();
      try {
        Object result = call(method, arguments);
        engine.sync(connection);
        return result;
      } catch (SQLException e) {
        engine.closeAfter(e);
        throw e;
      } finally {
        turn.unlock();
      }
    }

    private static boolean isRead(PreparedStatement statement, String text) throws SQLException {
      return statement.getMetaData() != null && !MAY_WRITE.matcher(text).find();
    }

    private @Nullable Object call(Method method, Object[] arguments) throws Throwable {
      // H2 refuses a subclass of BigDecimal, such as the PlainDecimal of a route's variable.
      if (method.getName().startsWith("set")
          && arguments != null
          && arguments.length > 1
          && arguments[1] instanceof BigDecimal number) {
        arguments[1] = new BigDecimal(number.unscaledValue(), number.scale());
      }
      return pass(target, method, arguments);
    }
  }
}
