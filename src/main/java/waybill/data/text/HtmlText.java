package waybill.data.text;

import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Node;
import org.jsoup.nodes.TextNode;
import org.jsoup.select.NodeFilter;
import org.jsoup.select.NodeTraversor;
import waybill.durable.Hold;

/** The text that a reader sees in an HTML mail, with quoted lines marked as in plain text. */
final class HtmlText implements NodeFilter {
  private static final int MOST_TAGS = 100_000;

  /** Matches a tag name that never ends, on which the parser would spend seconds. */
  private static final Pattern ENDLESS_TAG = Pattern.compile("</?[A-Za-z][^ \\t\\r\\n\\f/>]{1000}");

  /**
   * After this many blockquotes that might be indents, each further one counts as a quotation
   * without a look at the text above it.
   */
  private static final int MOST_INDENTS = 500;

  private static final Pattern SPACES = Pattern.compile("[ \\t\\r\\n\\f]+");
  private static final Pattern HIDDEN = Pattern.compile("(?i)display\\s*:\\s*none");
  private static final Set<String> UNSEEN =
      Set.of("head", "style", "script", "title", "del", "s", "strike");
  private static final Set<String> QUOTE_CLASSES =
      Set.of("gmail_quote", "yahoo_quoted", "protonmail_quote");
  private static final Set<String> QUOTE_STARTS =
      Set.of("divRplyFwdMsg", "mail-editor-reference-message-container");

  private final StringBuilder text = new StringBuilder();
  private final Deque<Element> openQuotes = new ArrayDeque<>();
  private final boolean inReply;

  /**
   * Gives the text that replaces an unknown tag. Such a tag may really be text that a program left
   * unescaped, such as "&lt;Ltd&gt;".
   */
  private final Function<Element, String> lostText;

  private boolean earlierMail;
  private int preformatted;
  private int indents;

  private HtmlText(boolean inReply, Function<Element, String> lostText) {
    this.inReply = inReply;
    this.lostText = lostText;
  }

  /**
   * The HTML's text. Outside a reply, a blockquote with no sign of a quotation is only an indent.
   */
  static String of(String html, boolean inReply) {
    return of(html, inReply, document -> {});
  }

  /** The HTML's text, after {@code prepare} has changed the parsed document. */
  static String of(String html, boolean inReply, Consumer<Document> prepare) {
    return read(html, new HtmlText(inReply, element -> "\uFFFD"), prepare);
  }

  /** The HTML's text for display. An unknown tag, which may be meant as text, stays as written. */
  static String shown(String html) {
    return read(
        html,
        new HtmlText(
            true,
            element ->
                element.normalName().contains("-") && !element.normalName().contains("@")
                    ? ""
                    : "<" + element.tagName() + element.attributes().html() + ">"),
        document -> {});
  }

  private static String read(String html, HtmlText reader, Consumer<Document> prepare) {
    if (html.chars().filter(c -> c == '<').count() > MOST_TAGS) {
      throw new Hold("the mail's HTML has more than " + MOST_TAGS + " tags");
    }
    if (ENDLESS_TAG.matcher(html).find()) {
      throw new Hold("the mail's HTML is damaged: a tag has no end");
    }

    Document document = Jsoup.parse(html);
    prepare.accept(document);
    NodeTraversor.filter(reader, document);
    return reader.text.toString();
  }

  @Override
  public FilterResult head(Node node, int depth) {
    if (node instanceof TextNode words) {
      if (preformatted > 0) {
        words.getWholeText().chars().forEach(c -> append((char) c));
      } else {
        for (char c : SPACES.matcher(words.getWholeText()).replaceAll(" ").toCharArray()) {
          if (c != ' ' || !(endsWith(' ') || endsWith('\n'))) {
            append(c);
          }
        }
      }
    } else if (node instanceof Element element) {
      if (UNSEEN.contains(element.normalName()) || HIDDEN.matcher(element.attr("style")).find()) {
        return FilterResult.SKIP_ENTIRELY;
      }
      if (element.nameIs("br")) {
        text.append('\n');
      } else if (element.isBlock()) {
        endLine();
      }
      if (!element.tag().isKnownTag()
          && !(element instanceof Document)
          && !element.normalName().contains(":")) {
        lostText.apply(element).chars().forEach(c -> append((char) c));
      }
      if (isQuote(element)) {
        openQuotes.push(element);
      }
      // Outlook puts no element around a quotation: all that follows its marker is quoted.
      earlierMail |= QUOTE_STARTS.contains(element.id());
      preformatted += element.nameIs("pre") ? 1 : 0;
    }
    return FilterResult.CONTINUE;
  }

  @Override
  public FilterResult tail(Node node, int depth) {
    if (node instanceof Element element) {
      if (element.isBlock() && !element.nameIs("br")) {
        endLine();
      }
      if (element.equals(openQuotes.peek())) {
        openQuotes.pop();
      }
      preformatted -= element.nameIs("pre") ? 1 : 0;
    }
    return FilterResult.CONTINUE;
  }

  /** Gmail indents with a blockquote that has no border; that is no quotation. */
  private boolean isQuote(Element element) {
    if (!Collections.disjoint(element.classNames(), QUOTE_CLASSES)) {
      return true;
    }
    String style = element.attr("style").replace(" ", "");
    return element.nameIs("blockquote")
        && !style.contains("border:none")
        && (inReply
            || element.hasAttr("type")
            || element.hasAttr("cite")
            || style.contains("border")
            || ++indents > MOST_INDENTS
            || QuotedReplies.endsInAttribution(text.substring(Math.max(0, text.length() - 300))));
  }

  private void append(char c) {
    if ((earlierMail || !openQuotes.isEmpty()) && endsWith('\n')) {
      text.append("> ");
    }
    text.append(c);
  }

  private void endLine() {
    if (!endsWith('\n')) {
      text.append('\n');
    }
  }

  private boolean endsWith(char c) {
    return text.isEmpty() ? c == '\n' : text.charAt(text.length() - 1) == c;
  }
}
