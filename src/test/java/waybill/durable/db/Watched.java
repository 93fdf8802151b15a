package waybill.durable.db;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.function.Consumer;
import java.util.function.Function;

/** Lets a test act between the statements of one connection, as another thread or node might. */
public final class Watched {
  private Watched() {}

  /** Reads as {@link Database#read} does, and reports each statement before it runs. */
  public static <T> T read(Database db, Consumer<String> watcher, Function<Sql, T> query)
      throws SQLException {
    try (Connection real = db.connectionForRoute();
        Sql sql = new Sql(connection(real, watcher), db.shared())) {
      return query.apply(sql);
    }
  }

  static Connection connection(Connection real, Consumer<String> watcher) {
    return proxy(
        Connection.class,
        (self, method, arguments) -> {
          Object result = method.invoke(real, arguments);
          return result instanceof PreparedStatement prepared
              ? statement(prepared, () -> watcher.accept((String) arguments[0]))
              : result;
        });
  }

  private static PreparedStatement statement(PreparedStatement real, Runnable beforeEachRun) {
    return proxy(
        PreparedStatement.class,
        (self, method, arguments) -> {
          if (method.getName().startsWith("execute")) {
            beforeEachRun.run();
          }
          return method.invoke(real, arguments);
        });
  }

  private static <T> T proxy(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(Watched.class.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
