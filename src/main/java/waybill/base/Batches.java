package waybill.base;

import java.util.List;
import java.util.stream.IntStream;

/** Cuts a long list into parts that one statement or transaction can take. */
public final class Batches {
  private Batches() {}

  public static <T> List<List<T>> of(List<T> all, int size) {
    return IntStream.iterate(0, at -> at < all.size(), at -> at + size)
        .mapToObj(at -> all.subList(at, Math.min(all.size(), at + size)))
        .toList();
  }
}
