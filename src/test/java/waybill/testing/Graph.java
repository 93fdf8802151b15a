package waybill.testing;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import waybill.base.Json;
import waybill.durable.journal.Call;

/**
 * Microsoft Graph and its token endpoint. A new guest shows late. Whether a repeated invitation
 * gives the same user is unconfirmed, so here it makes another, unless it names the user.
 */
public final class Graph extends Receiver {
  private record User(String id, String mail, String alias, Instant created) {}

  private final List<User> users = new ArrayList<>();
  private final Clock clock;
  private final Duration lag;
  private int made;

  public Graph(Clock clock, Duration lag) {
    super(clock);
    this.clock = clock;
    this.lag = lag;
  }

  /** A user made before June 2018 has no createdDateTime. */
  public synchronized void addOld(String mail, String alias, Instant created) {
    users.add(new User("old", mail, alias, created));
  }

  public synchronized List<String> mails() {
    return users.stream().map(User::mail).toList();
  }

  public synchronized int made() {
    return made;
  }

  @Override
  public synchronized Answer normally(Call call) {
    if (call.path().equals("/token")) {
      return Answer.json(200, Map.of("access_token", "graph-token", "expires_in", 3600));
    }
    if (!"Bearer graph-token".equals(call.header("Authorization"))) {
      return Answer.status(401);
    }
    if (call.path().equals("/v1.0/invitations")) {
      String mail = call.json().path("invitedUserEmailAddress").asText();
      if (Pattern.compile("[~!#$%^&*()+=\\[\\]{}\\\\/|;:\"<>?,]").matcher(mail).find()) {
        return Answer.json(400, Map.of("error", Map.of("message", "The address is invalid")));
      }
      String named =
          call.json().path("resetRedemption").asBoolean()
              ? call.json().at("/invitedUser/id").asText()
              : "";
      User user =
          users.stream()
              .filter(each -> each.alias().equals(mail) || each.id().equals(named))
              .findAny()
              .orElseGet(() -> invite(mail));
      return Answer.json(
          201,
          Map.of(
              "id",
              "invitation",
              "invitedUser",
              Map.of("id", user.id()),
              "inviteRedeemUrl",
              "https://login.example/redeem/" + user.id()));
    }
    Stream<User> visible =
        users.stream().filter(user -> !user.created().plus(lag).isAfter(clock.instant()));
    if (call.path().equals("/v1.0/users")) {
      String filter = call.form().get("$filter");
      return Answer.json(
          200,
          Map.of(
              "value",
              visible
                  .filter(
                      user ->
                          filter.equalsIgnoreCase(
                              "mail eq '" + user.mail().replace("'", "''") + "'"))
                  .map(user -> Map.of("id", user.id()))
                  .toList()));
    }
    Optional<User> user =
        visible.filter(each -> call.path().equals("/v1.0/users/" + each.id())).findAny();
    if (user.isEmpty()) {
      return Answer.json(404, Map.of("error", Map.of("message", "No such user")));
    }
    if (call.method().equals("GET")) {
      Instant created = user.get().created().truncatedTo(ChronoUnit.SECONDS);
      return Answer.json(
          200,
          Json.object()
              .put(
                  "createdDateTime",
                  created.isBefore(Instant.parse("2018-06-01T00:00:00Z"))
                      ? null
                      : created.toString()));
    }
    users.remove(user.get());
    return Answer.status(204);
  }

  private User invite(String mail) {
    User user = new User("guest_" + ++made, mail, "", clock.instant());
    users.add(user);
    return user;
  }
}
