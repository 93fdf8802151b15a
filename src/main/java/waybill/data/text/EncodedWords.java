package waybill.data.text;

import jakarta.mail.internet.MimeUtility;
import java.io.UnsupportedEncodingException;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The encoded words of a header (RFC 2047), as mailers really write them. */
public final class EncodedWords {
  private static final Pattern WORD =
      Pattern.compile("(?i)=\\?([^?\\s*]{0,60}+)[^?\\s]{0,20}+\\?([bq])\\?(.{0,2000}?)\\?=");
  private static final Pattern LEFT_ENCODED = Pattern.compile("(?i)=\\?[^?]{0,80}+\\?[bq]\\?");

  private EncodedWords() {}

  /** Decodes a header. What cannot be decoded becomes U+FFFD, or stays as it was written. */
  static String decode(String header) {
    try {
      return MimeUtility.decodeText(
          WORD.matcher(header).replaceAll(word -> Matcher.quoteReplacement(mended(word))));
    } catch (UnsupportedEncodingException e) {
      return header;
    }
  }

  public static boolean anyIn(String text) {
    return LEFT_ENCODED.matcher(text).find();
  }

  private static String mended(MatchResult word) {
    String text = word.group(3);
    if (word.group(2).equalsIgnoreCase("q")) {
      text = text.replaceAll("\\s", "_").replace("?", "=3F");
    } else {
      text = text.replaceAll("\\s|=+$", "");
      text += "=".repeat(-text.length() & 3);
    }
    String charset = PartText.charset(word.group(1)).isPresent() ? word.group(1) : "us-ascii";
    return "=?" + charset + "?" + word.group(2) + "?" + text + "?=";
  }
}
