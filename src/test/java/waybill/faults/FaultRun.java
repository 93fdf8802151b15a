package waybill.faults;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;
import static waybill.testing.Patience.eventuallyDespite;

import com.fasterxml.jackson.databind.JsonNode;
import com.icegreen.greenmail.store.FolderException;
import com.icegreen.greenmail.store.StoredMessage;
import jakarta.mail.Flags;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import waybill.testing.Backup;
import waybill.testing.Http;
import waybill.testing.Mails;
import waybill.testing.OwnRoutes;
import waybill.testing.Packaged;
import waybill.testing.Receiver;
import waybill.testing.Services;
import waybill.testing.Vendor;

/** Leads, sagas and approvals under seeded faults, and what must be true of them afterwards. */
final class FaultRun {
  private static final String APPROVER = "approver@example.com";
  private static final int LARGEST_INBOX = 700;
  private static final int LEADS_A_SECOND = 300;

  /** Of so many faults, one comes with a restore and one with a step that uses up the heap. */
  private static final int RARE = 100;

  private final Packaged world;
  private final Cluster cluster;
  private final Services services;
  private final Vendor vendor;
  private final int leads;
  private final int others;
  private final Map<Integer, String> sagas = new ConcurrentHashMap<>();
  private final AtomicInteger turn = new AtomicInteger();
  private final List<String> names = new ArrayList<>(); // by UID
  private int delivered;
  private String cookie = "none=none";

  FaultRun(Packaged world, int nodes, int leads, long seed) {
    this.world = world;
    this.leads = leads;
    others = Math.max(10, leads / 100);
    cluster = new Cluster(world, nodes, new Random(seed));
    services = Services.of(world, Clock.systemUTC(), Duration.ofMillis(200));
    vendor = world.own(new Vendor(Clock.systemUTC(), 5, Duration.ofSeconds(1)));
    world.set(
        "vendor.url",
        vendor.url(),
        "vendor.rate-limit",
        "5/1s",
        "flowfinity.rate-limit",
        LEADS_A_SECOND + "/1s",
        "graph.lag-delay",
        "2s");
    world.route(
        "poison.camel.yaml",
        OwnRoutes.route("durable:poison?api=true", "- to: durable:fill?delay=1s")
            + OwnRoutes.route(
                "durable:fill", "- setBody: {jq: '[range(50) | [[\"x\" * 2e7]]] | length'}"));
    world.set("alert.interval", "10s", "public-url", "http://127.0.0.1:1");
    Stream.concat(Stream.of(world.flowfinity, vendor), services.each().stream())
        .forEach(cluster::makeFlaky);
  }

  Map<String, Integer> run(int faults) throws InterruptedException, FolderException, IOException {
    cluster.revive();
    cluster.awaitLive();
    insist(
        admin ->
            admin.send(
                "PUT",
                "/api/approval-rules",
                "[{'currency':'EUR','upTo':100,'approver':'"
                    + APPROVER
                    + "','escalateTo':'o@example.com'}]"));
    ExecutorService callers = Executors.newFixedThreadPool(4);
    List<CompletableFuture<Void>> calls = new ArrayList<>();
    try {
      for (int fault = 0; fault < faults; fault++) {
        feed((fault + 1) * leads / faults);
        IntStream.range(fault * others / faults, (fault + 1) * others / faults)
            .forEach(n -> calls.add(CompletableFuture.runAsync(() -> submit(n), callers)));
        cluster.strike(fault);
        if (fault % RARE == 3) {
          poison(fault);
        } else if (fault % RARE == 7) {
          calls.forEach(CompletableFuture::join);
          restore(Math.min(leads, (fault + 2) * leads / faults));
        }
      }
      calls.forEach(CompletableFuture::join);
    } finally {
      callers.shutdownNow();
    }
    approveAll();
    eventually(
        () -> {
          feed(leads);
          assertThat(world.flowfinity.records().size()).isGreaterThanOrEqualTo(leads);
        });
    eventually(
        () ->
            assertThat(
                    insist(admin -> admin.get("/api/runs?state=pending&limit=5"))
                        .json()
                        .path("runs"))
                .isEmpty());
    assertThat(insist(admin -> admin.get("/api/runs?state=held")).json().path("runs")).isEmpty();
    verifyLeads();
    verifySagas();
    verifyApprovals();
    return cluster.counts();
  }

  private void poison(int number) {
    cluster.counts().merge("poison", 1, Integer::sum);
    String run =
        "/api/runs/"
            + insist(
                    admin ->
                        admin.with("Idempotency-Key", "p" + number).post("/api/flows/poison", "{}"))
                .json()
                .path("id");
    eventually(
        () ->
            assertThat(insist(admin -> admin.get(run)).json().path("state").asText())
                .isEqualTo("held"));
    insist(admin -> admin.post(run + "/cancel", ""));
    cluster.awaitLive();
  }

  /**
   * Goes back to a backup, after leads up to that number have been sent. Sagas and approvals come
   * to rest first, since a restore would rightly ask a person about their calls.
   */
  private void restore(int upTo) throws IOException, InterruptedException, FolderException {
    eventually(() -> assertThat(mailed("/approve/\\S+")).hasSize(sagas.size()));
    eventually(
        () ->
            assertThat(
                    insist(admin -> admin.get("/api/runs?flow=onboarding&state=pending"))
                        .json()
                        .path("runs"))
                .isEmpty());
    eventually(
        () ->
            assertThat(
                    insist(admin -> admin.get("/api/approvals/audit"))
                        .json()
                        .findValuesAsText("event"))
                .filteredOn("asked"::equals)
                .hasSize(sagas.size()));
    cluster.awaitLive();
    Backup backup = Backup.of(world);
    deliver(upTo);
    eventually(
        () -> assertThat(world.flowfinity.records().size()).isGreaterThanOrEqualTo(delivered));
    cluster.restore(backup);
  }

  /**
   * Delivers leads up to that number, some of them twice. GreenMail's time grows with the square of
   * a folder's size, so mail that has become a record is tidied away, and a full inbox waits.
   */
  private void feed(int upTo) throws FolderException {
    var inbox = world.mail.folder("INBOX");
    if (inbox.getMessageCount() >= LARGEST_INBOX) {
      Map<String, JsonNode> records = world.flowfinity.records();
      for (var mail : inbox.getMessages().toArray(StoredMessage[]::new)) {
        mail.setFlag(
            Flags.Flag.DELETED, records.containsKey(Mails.id(names.get((int) mail.getUid() - 1))));
      }
      inbox.expunge();
    }
    deliver(upTo);
  }

  private void deliver(int upTo) throws FolderException {
    var inbox = world.mail.folder("INBOX");
    for (; delivered < upTo && inbox.getMessageCount() < LARGEST_INBOX; delivered++) {
      for (int copy = delivered % 50 == 0 ? 0 : 1; copy < 2; copy++) {
        names.add("n" + delivered);
        world.mail.deliver(Mails.lead("n" + delivered));
      }
    }
  }

  /** Asks one node after another until one answers, as a caller behind a load balancer would. */
  private Http.Got insist(Function<Http, Http.Got> request) {
    AtomicReference<Http.Got> answer = new AtomicReference<>();
    eventuallyDespite(
        CompletionException.class,
        () -> {
          cluster.revive();
          String url = cluster.urls().get(turn.incrementAndGet() % cluster.urls().size());
          answer.set(request.apply(new Http(url).basic("admin", Packaged.ADMIN_PASSWORD)));
          assertThat(answer.get().status()).isLessThan(500);
        });
    return answer.get();
  }

  private void submit(int n) {
    String signUp =
        Services.signUp("person" + n + "@example.org", (n % 3 == 0 ? "pm_declined_" : "pm_") + n);
    sagas.put(
        n,
        insist(
                admin ->
                    admin.with("Idempotency-Key", "saga" + n).post("/api/flows/onboarding", signUp))
            .json()
            .path("id")
            .asText());
    String invoice = "{'invoice':'I" + n + "','vendor':'V','amount':5,'currency':'EUR'}";
    assertThat(insist(admin -> admin.post("/api/flows/invoice-approval", invoice)).status())
        .isEqualTo(202);
  }

  private List<String> mailed(String pattern) {
    return world.mail.sentTo(APPROVER).stream()
        .flatMap(mail -> Pattern.compile(pattern).matcher(mail.text()).results())
        .map(MatchResult::group)
        .distinct()
        .toList();
  }

  private void approveAll() {
    eventually(() -> assertThat(mailed("/approve/\\S+")).hasSize(others));
    List<String> links = mailed("/approve/\\S+");
    BiFunction<String, String, Http.Got> post =
        (link, form) ->
            insist(
                admin ->
                    new Http(
                            admin.base(),
                            Map.of(
                                "Content-Type",
                                "application/x-www-form-urlencoded",
                                "Cookie",
                                cookie))
                        .post(link, form));
    post.apply(links.get(0), "action=send-code");
    eventually(() -> assertThat(mailed("(?<=code is )\\d{6}")).isNotEmpty());
    cookie = post.apply(links.get(0), "code=" + mailed("(?<=code is )\\d{6}").get(0)).cookies();
    links.forEach(link -> post.apply(link, "action=approve"));
  }

  private void verifyLeads() {
    assertThat(world.flowfinity.values("LastName"))
        .as("one record for each lead")
        .hasSize(leads)
        .doesNotHaveDuplicates();
    assertThat(world.flowfinity.calls().stream().map(Receiver.Call::body).distinct().count())
        .as("the same bytes on every attempt")
        .isEqualTo(leads);
    assertRate(world.flowfinity, LEADS_A_SECOND, Duration.ofSeconds(1));
    assertRate(vendor, 5, Duration.ofSeconds(1));
  }

  private void verifySagas() {
    List<String> whole = new ArrayList<>();
    sagas.forEach(
        (n, id) -> {
          assertThat(insist(admin -> admin.get("/api/runs/" + id)).json().path("state").asText())
              .isEqualTo(n % 3 == 0 ? "failed" : "done");
          whole.addAll(n % 3 == 0 ? List.of() : List.of("person" + n + "@example.org"));
        });
    assertThat(services.standing())
        .as("customers, cards, subscriptions, members, guests, charges")
        .containsOnly(whole.size());
    assertThat(services.graph().mails()).containsExactlyInAnyOrderElementsOf(whole);
    assertThat(services.stripe().all("customer")).hasSize(others);
    assertThat(services.stripe().charges()).doesNotHaveDuplicates();
  }

  private void verifyApprovals() {
    Map<String, Long> events =
        insist(admin -> admin.get("/api/approvals/audit")).json().findValuesAsText("event").stream()
            .collect(groupingBy(event -> event, Collectors.counting()));
    assertThat(events)
        .isEqualTo(
            Map.of(
                "rules-changed",
                1L,
                "received",
                (long) others,
                "asked",
                (long) others,
                "approved",
                (long) others));
    assertThat(mailed("/approve/\\S+")).hasSize(others);
  }

  /** By the times at which calls arrived. */
  static void assertRate(Receiver receiver, int calls, Duration window) {
    List<Instant> times = receiver.calls().stream().map(Receiver.Call::at).sorted().toList();
    for (int i = calls; i < times.size(); i++) {
      assertThat(Duration.between(times.get(i - calls), times.get(i)))
          .as("%d calls", calls + 1)
          .isGreaterThanOrEqualTo(window);
    }
  }
}
