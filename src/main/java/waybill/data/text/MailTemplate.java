package waybill.data.text;

import com.fasterxml.jackson.databind.JsonNode;
import io.quarkus.qute.CompletedStage;
import io.quarkus.qute.Engine;
import io.quarkus.qute.EvalContext;
import io.quarkus.qute.Expression;
import io.quarkus.qute.IfSectionHelper;
import io.quarkus.qute.LoopSectionHelper;
import io.quarkus.qute.Results;
import io.quarkus.qute.Template;
import io.quarkus.qute.TemplateException;
import io.quarkus.qute.ValueResolver;
import io.quarkus.qute.ValueResolvers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletionStage;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Entities;
import org.jspecify.annotations.Nullable;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.durable.Hold;
import waybill.durable.journal.ExchangePayloads;

/**
 * The text of a mail, as a Qute template. It sees plain data only, and calls no Java. What it
 * inserts is never evaluated again, and is escaped in HTML.
 */
public final class MailTemplate {
  private static final Pattern LOOP = Pattern.compile("\\{#for\\s+(\\w+)\\s");
  private static final String BODY = "body";

  private final String file;
  private final Template template;
  private final Set<String> names = new TreeSet<>();

  /** A mail's words. {@code html} is empty unless the template is HTML. */
  public record Words(String text, String html) {}

  /** Throws {@link IllegalArgumentException} if the source has a mistake. */
  public MailTemplate(String file, String source) {
    this.file = file;
    try {
      template =
          Engine.builder()
              .addSectionHelpers(new IfSectionHelper.Factory(), new LoopSectionHelper.Factory())
              .addValueResolvers(
                  new Fields(),
                  ValueResolvers.orResolver(),
                  ValueResolvers.trueResolver(),
                  ValueResolvers.mapperResolver(),
                  ValueResolvers.mapEntryResolver(),
                  ValueResolvers.collectionResolver(),
                  ValueResolvers.listResolver())
              .addResultMapper(this::print)
              .strictRendering(false)
              .removeStandaloneLines(true)
              .useAsyncTimeout(false)
              .build()
              .parse(source.replace("\r\n", "\n"), null, file);
    } catch (TemplateException e) {
      throw new IllegalArgumentException(Causes.line(String.valueOf(e.getMessage())));
    }
    List<String> items =
        Stream.concat(Stream.of("it"), LOOP.matcher(source).results().map(loop -> loop.group(1)))
            .toList();
    template.getExpressions().forEach(this::noteNames);
    names.removeIf(
        name ->
            name.equals(BODY)
                || items.stream()
                    .anyMatch(
                        item ->
                            name.matches(
                                item
                                    + "(_(count|index|hasNext|isFirst|isLast|odd|even|isOdd|isEven|indexParity))?")));
  }

  private void noteNames(Expression expression) {
    if (expression.hasNamespace()) {
      throw new IllegalArgumentException(
          file
              + " has {"
              + expression.toOriginalString()
              + "}, which is no value. Write \\{ for a brace that is text");
    }
    if (!expression.isLiteral()) {
      names.add(expression.getParts().get(0).getName());
      expression.getParts().stream()
          .filter(Expression.Part::isVirtualMethod)
          .flatMap(part -> part.asVirtualMethod().getParameters().stream())
          .forEach(this::noteNames);
    }
  }

  /** The variables and properties that it reads. */
  public Set<String> names() {
    return names;
  }

  /**
   * Fills it in from the exchange, and from the given values, which come first. Holds the step if
   * it shows a field that is missing.
   */
  public Words fill(Exchange exchange, Map<String, ?> given) {
    Map<String, @Nullable Object> data = new HashMap<>();
    for (String name : names) {
      Object value = given.containsKey(name) ? given.get(name) : exchange.getVariable(name);
      data.put(name, plain(Json.of(value == null ? exchange.getProperty(name) : value)));
    }
    if (template.getExpressions().stream()
        .anyMatch(each -> each.toOriginalString().contains(BODY))) {
      data.put(BODY, plain(ExchangePayloads.jsonOf(exchange)));
    }
    String words;
    try {
      words = template.render(data);
    } catch (RuntimeException e) {
      throw e instanceof Hold hold
          ? hold
          : new Hold(
              file
                  + " cannot be filled in, perhaps because it compares a value that is missing or is no number: "
                  + Causes.describe(e));
    }
    return isHtml()
        ? new Words(HtmlText.of(words, false, MailTemplate::showLinks), words)
        : new Words(words, "");
  }

  private static void showLinks(Document page) {
    page.select("a[href]").stream()
        .filter(link -> !link.attr("href").endsWith(link.text()) || link.text().isEmpty())
        .forEach(link -> link.appendText(" (" + link.attr("href") + ")"));
  }

  private boolean isHtml() {
    return file.matches("(?i).*\\.html?");
  }

  private String print(Object value, Expression expression) {
    if (Results.isNotFound(value)) {
      throw new Hold(
          "%s shows {%s}, which is missing. If it may be, write {%2$s ?: \"\"}."
              .formatted(file, expression.toOriginalString()));
    }
    String text = Json.shown(Json.of(value));
    return isHtml() ? Entities.escape(text).replace("\n", "<br>") : text;
  }

  private static @Nullable Object plain(JsonNode json) {
    if (json.isArray()) {
      return json.valueStream()
          .map(MailTemplate::plain)
          .collect(Collectors.toCollection(ArrayList::new));
    } else if (json.isObject()) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      json.properties().forEach(field -> fields.put(field.getKey(), plain(field.getValue())));
      return fields;
    }
    return Json.value(json);
  }

  /** Qute's own resolver would give a map's size for a field called size. */
  private static final class Fields implements ValueResolver {
    @Override
    public boolean appliesTo(EvalContext context) {
      return context.getBase() instanceof Map<?, ?> fields
          && context.getParams().isEmpty()
          && fields.containsKey(context.getName());
    }

    @Override
    public CompletionStage<Object> resolve(EvalContext context) {
      return CompletedStage.of(((Map<?, ?>) context.getBase()).get(context.getName()));
    }
  }
}
