package waybill.base;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Remembers a function's results for a few keys. When it is full, it starts again. */
public final class Recent<K, V> {
  private static final int MOST = 256;

  private final Map<K, V> results = new ConcurrentHashMap<>();
  private final Function<K, V> function;

  public Recent(Function<K, V> function) {
    this.function = function;
  }

  public V get(K key) {
    V result = results.get(key);
    if (result == null) {
      result = function.apply(key);
      if (results.size() >= MOST) {
        results.clear();
      }
      results.put(key, result);
    }
    return result;
  }
}
