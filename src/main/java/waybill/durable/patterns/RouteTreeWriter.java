package waybill.durable.patterns;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.camel.model.OptionalIdentifiedDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.TryDefinition;
import org.apache.camel.util.function.ThrowingConsumer;
import org.apache.camel.xml.out.ModelWriter;

/**
 * Turns a route into a tree of {@link RouteNode}. It extends Camel's model writer, which knows
 * every element and option of the route model.
 */
final class RouteTreeWriter extends ModelWriter {
  private final Deque<Draft> open = new ArrayDeque<>();

  private static final class Draft {
    final String name;
    final Map<String, String> options = new TreeMap<>();
    final List<RouteNode> children = new ArrayList<>();
    String text = "";
    boolean isPattern;
    String file;
    int line;

    Draft(String name, String file, int line) {
      this.name = name;
      this.file = file;
      this.line = line;
    }
  }

  private RouteTreeWriter() throws IOException {
    super(Writer.nullWriter());
  }

  /** The route as a tree, without the steps that are disabled. */
  static RouteNode treeOf(RouteDefinition route) {
    String file = route.getResource() == null ? "" : route.getResource().getLocation();
    Draft top = new Draft("", file, route.getInput().getLineNumber());
    return tree(top, writer -> writer.writeRouteDefinition(route));
  }

  /** One pattern of a route as a tree. */
  static RouteNode treeOf(ProcessorDefinition<?> pattern) {
    return tree(new Draft("", "", 0), writer -> writer.doWriteProcessorDefinitionRef("", pattern));
  }

  private static RouteNode tree(Draft top, ThrowingConsumer<RouteTreeWriter, IOException> write) {
    try {
      RouteTreeWriter writer = new RouteTreeWriter();
      writer.open.push(top);
      write.accept(writer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return top.children.get(0);
  }

  @Override
  protected void doWriteOptionalIdentifiedDefinitionAttributes(
      OptionalIdentifiedDefinition<?> definition) {
    Draft draft = open.element();
    draft.isPattern = definition instanceof ProcessorDefinition;
    if (definition.getLocation() != null) {
      draft.line = definition.getLineNumber();
      draft.file = definition.getLocation();
    } else if (draft.isPattern && !draft.name.equals("route")) {
      draft.line = definition.getLineNumber();
      draft.file = "";
    }
  }

  /** A pattern that the writer does not know must show all the same, so that it is refused. */
  @Override
  @SuppressWarnings("rawtypes") // as Camel declares it
  protected void doWriteProcessorDefinitionRef(String name, ProcessorDefinition definition)
      throws IOException {
    if (!"true".equals(definition.getDisabled())) {
      int before = open.element().children.size();
      super.doWriteProcessorDefinitionRef(name, definition);
      if (open.element().children.size() == before) {
        doWriteProcessorDefinition(definition.getShortName(), definition);
      } else if (definition instanceof TryDefinition block) {
        addClauses(block, open.element().children.get(before));
      }
    }
  }

  /**
   * The clauses that YAML gives as keys of a doTry, and not among its steps, are not its outputs.
   */
  private void addClauses(TryDefinition block, RouteNode written) throws IOException {
    List<ProcessorDefinition<?>> clauses = new ArrayList<>(block.getCatchClauses());
    Optional.ofNullable(block.getFinallyClause()).ifPresent(clauses::add);
    clauses.removeAll(block.getOutputs());
    open.push(new Draft("", written.file(), written.line()));
    for (ProcessorDefinition<?> clause : clauses) {
      doWriteProcessorDefinitionRef(clause.getShortName(), clause);
    }
    written.children().addAll(open.pop().children);
  }

  @Override
  protected void startElement(String name) {
    open.push(new Draft(name, open.element().file, open.element().line));
  }

  @Override
  protected void attribute(String name, Object value) {
    open.element().options.put(name, value.toString());
  }

  @Override
  protected void value(String text) {
    open.element().text = text;
  }

  @Override
  protected void text(String name, String text) {
    value(text);
  }

  @Override
  protected void endExpressionElement(String name) {
    endElement();
  }

  @Override
  protected void endElement(String name) {
    endElement();
  }

  @Override
  protected void endElement() {
    Draft draft = open.pop();

    open.element()
        .children
        .add(
            new RouteNode(
                draft.name,
                draft.options,
                draft.text,
                draft.children,
                draft.isPattern,
                draft.file,
                draft.line));
  }
}
