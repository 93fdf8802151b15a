package waybill.connect.destination;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import waybill.base.Json;
import waybill.durable.history.History;
import waybill.testing.InProcess;
import waybill.testing.OwnRoutes;
import waybill.testing.Receiver;
import waybill.testing.Receiver.Answer;

/** Links that a service gives. */
class FollowTest {
  @AutoClose private final OwnRoutes own = new OwnRoutes();
  private final InProcess world = own.world;

  @Test
  void aLinkIsFollowedOnlyOnTheDestinationsOrigin() {
    Receiver other = world.own(new Receiver(world.clock));
    world.set("crm.api-key", "the key of the crm");
    own.write(
        "- setVariable: {name: next, jq: .next}\n- to: destination:crm?method=GET&path=/v1/items&follow={next}");
    world.start();
    Function<String, History.Run> follow =
        link -> world.run(own.submit(Json.text(Json.object().put("next", link))));

    assertThat(
            Stream.of(own.crm.url() + "/a?page[n]=2&q=a b|%2F", "/root?x", "?page=2").map(follow))
        .extracting(History.Run::state)
        .containsOnly("done");
    assertThat(own.crm.calls())
        .extracting(Receiver.Call::target)
        .containsExactly("/a?page[n]=2&q=a%20b%7C%2F", "/root?x", "/v1/items?page=2");
    assertThat(own.crm.calls())
        .extracting(call -> call.header("Authorization"))
        .containsOnly("Bearer the key of the crm");
    assertThat(
            Stream.of(
                    other.url() + "/a",
                    other.url().replace("http:", "") + "/a",
                    own.crm.url().replace("http:", "https:"))
                .map(follow))
        .allSatisfy(
            run -> assertThat(run.cause()).contains("but the destination is on " + own.crm.url()));
    assertThat(
            Stream.of("c2luY2U", own.crm.url().replace("//", "//user@") + "/a", "mailto:a/b")
                .map(follow))
        .allSatisfy(run -> assertThat(run.cause()).contains("is not a URL"));
    assertThat(follow.apply(null).cause()).contains("needs the variable next");
    assertThat(other.calls()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      <https://h.example/p1>; rel="prev", <https://h.example/p?a=1,2;3>; rel="next" | https://h.example/p?a=1,2;3
      <?page=2>;REL=Next                                                           | https://h.example/v1/items?page=2
      </z>; title="a, b"; rel="last next"                                          | https://h.example/z
      [</a>; rel=first, </b>; rel=next]                                            | https://h.example/b
      </a>; rel="next-archive", </b>; rel=prev                                     |
      """)
  void theNextLinkOfAHeader(String header, String next) {
    Reply reply = new Reply(200, Map.of("Link", header), new byte[0]);

    assertThat(ReplyLinks.next(reply, URI.create("https://h.example/v1/items?page=1")))
        .isEqualTo(Optional.ofNullable(next));
  }

  /** Follows the pages from 1 on, each in a step, until one links to page 0. */
  private long page(IntUnaryOperator next, String before, String handOff) {
    serve(next);
    return own.start(
        "- setVariable: {name: next, constant: '?page=1'}\n- to: durable:page",
        OwnRoutes.route(
            "durable:page",
            before
                + """
                - to: destination:crm?method=GET&follow={next}
                - setVariable: {name: next, jq: .next}
                - filter: {jq: '.next != "?page=0"', steps: [to: "durable:page%s"]}
                """
                    .formatted(handOff)));
  }

  private void serve(IntUnaryOperator next) {
    own.crm.answer(
        call -> {
          int page = Integer.parseInt(call.target().replaceAll("\\D", ""));
          return Answer.json(200, "{\"next\": \"?page=" + next.applyAsInt(page) + "\"}");
        });
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "1, 2", "20, 56"})
  void linksInACircleHoldTheStepUntilTheServiceIsMended(int first, int last) {
    long run = page(page -> page == last ? first : page + 1, "", "");

    assertThat(own.state(run)).isEqualTo("held");
    assertThat(world.run(run).cause()).contains("go in a circle");
    assertThat(own.calls()).hasSizeBetween(last, 18 + 4 * last);

    world.retry(run);
    world.settle();
    assertThat(own.state(run)).isEqualTo("held");

    serve(page -> page == last ? 0 : page + 1);
    world.retry(run);
    world.awaitState(run, "done");
  }

  @Test
  void aLinkThatEveryPageHasIsNoCircle() {
    String owner =
        """
        - setVariable: {name: owner, constant: /owners/7}
        - to: destination:crm?method=GET&follow={owner}
        """;

    assertThat(own.state(page(page -> (page + 1) % 40, owner.repeat(2), ""))).isEqualTo("done");
  }

  @Test
  void aLinkThatIsPolledWithADelayIsNoCircle() {
    own.finish(page(page -> own.calls().size() < 25 ? page : 0, "", "?delay=1m"));
  }
}
