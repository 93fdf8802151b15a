package waybill.base.settings;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds what a person probably meant by a word that is not known. */
public final class LikelyWord {
  private LikelyWord() {}

  /** The known word that is fewest slips away, if that is few. Case does not count. */
  public static Optional<String> of(String typed, Collection<String> known) {
    int most = Math.min(3, 1 + typed.length() / 6);
    return known.stream()
        .sorted()
        .filter(word -> distance(typed, word) <= most)
        .min(Comparator.comparing(word -> distance(typed, word)));
  }

  /** A question that follows a message, or nothing. */
  public static String question(String typed, Collection<String> known) {
    return of(typed, known).map(word -> " Did you mean " + word + "?").orElse("");
  }

  /** How many letters were added, left out, changed, or swapped with their neighbour. */
  private static int distance(String typed, String word) {
    String a = typed.toLowerCase(Locale.ROOT);
    String b = word.toLowerCase(Locale.ROOT);
    int[][] slips = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        slips[i][j] =
            i == 0 || j == 0
                ? i + j
                : Math.min(
                    Math.min(slips[i - 1][j], slips[i][j - 1]) + 1,
                    slips[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1));
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          slips[i][j] = Math.min(slips[i][j], slips[i - 2][j - 2] + 1);
        }
      }
    }
    return slips[a.length()][b.length()];
  }
}
