package waybill.data.text;

import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Recognises a payment card's number, so that a route can refuse to have it stored. */
public final class CardNumbers {
  /** 13 to 19 digits, perhaps in groups, that are no part of a longer word such as an id. */
  private static final Pattern CANDIDATE =
      Pattern.compile("(?<![\\p{Alnum}+])[2-6](?:[ .\\u00A0-]?\\d){12,18}(?!\\p{Alnum})");

  private CardNumbers() {}

  public static boolean anyIn(String text) {
    // Groups after the number, such as an expiry date, may have been matched with it.
    return CANDIDATE
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .anyMatch(
            match ->
                IntStream.rangeClosed(13, match.length())
                    .filter(end -> end == match.length() || !Character.isDigit(match.charAt(end)))
                    .mapToObj(end -> match.substring(0, end).replaceAll("\\D", ""))
                    .anyMatch(digits -> digits.length() >= 13 && passesLuhn(digits)));
  }

  private static boolean passesLuhn(String digits) {
    int sum = 0;
    for (int i = 0; i < digits.length(); i++) {
      int value = (digits.charAt(digits.length() - 1 - i) - '0') << (i % 2);
      sum += value / 10 + value % 10;
    }
    return sum % 10 == 0;
  }
}
