package waybill.app;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.xml.out.ModelWriter;

/** One route's definition as XML, whichever DSL it was written in, to look names up in. */
record RouteText(RouteDefinition definition, String xml) {
  static RouteText of(RouteDefinition definition) {
    StringWriter xml = new StringWriter();
    try {
      new ModelWriter(xml).writeRouteDefinition(definition);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new RouteText(definition, xml.toString().replace("%3A", ":")); // as in undo=durable:NAME
  }

  /** The names in the route's {@code SCHEME:NAME} URIs. */
  Stream<String> names(String scheme) {
    return find("uri=\"" + scheme + ":/*([\\w-]+)").map(match -> match.group(1));
  }

  Stream<MatchResult> find(String regex) {
    return Pattern.compile(regex).matcher(xml).results();
  }

  /** Whether this route passes work to the other. */
  boolean feeds(RouteText other) {
    String input = other.input().replaceFirst("\\?.*", "");
    return !equals(other)
        && input.matches("(durable|direct):.*")
        && xml.contains(input)
        && find(Pattern.quote(input) + "(?![\\w-])").findAny().isPresent();
  }

  /** Whether work can reach the route other than from another route. */
  boolean isEntrance() {
    return input().matches(".*[?&](api=true|event=).*");
  }

  String input() {
    return definition.getInput().getEndpointUri();
  }
}
