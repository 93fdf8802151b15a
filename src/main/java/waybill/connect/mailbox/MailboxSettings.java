package waybill.connect.mailbox;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import waybill.base.settings.Settings;
import waybill.connect.account.MailAccount;

/**
 * A mailbox, as one group of settings describes it.
 *
 * @param since mail received from then on is taken even if it was read before the first start
 * @param allowedSenders addresses and domains in lower case; empty allows everyone
 * @param moveTo a folder for taken mail
 */
record MailboxSettings(
    String name,
    MailAccount account,
    Duration poll,
    Duration staleAfter,
    @Nullable Instant since,
    List<String> allowedSenders,
    @Nullable String moveTo) {

  static MailboxSettings from(String name, Settings group) {
    return new MailboxSettings(
        name,
        MailAccount.imap(group),
        group.duration("poll", Duration.ofSeconds(30)),
        group.duration("stale-after", Duration.ofMinutes(15)),
        group.parsed("since", "a date such as 2026-01-31", MailboxSettings::startOf).orElse(null),
        group
            .parsed(
                "allowed-senders",
                "addresses or domains, separated by commas",
                MailboxSettings::senders)
            .orElse(List.of()),
        group.optional("move-to").orElse(null));
  }

  private static Instant startOf(String date) {
    return date.contains("T")
        ? OffsetDateTime.parse(date).toInstant()
        : LocalDate.parse(date).atStartOfDay(ZoneId.systemDefault()).toInstant();
  }

  private static List<String> senders(String text) {
    return Settings.listOf(text.toLowerCase(Locale.ROOT)).stream()
        .map(entry -> entry.replaceFirst("^\\*?@", ""))
        .map(entry -> Settings.check(entry.matches("([^@\\s<>]+@)?[\\p{L}\\d.-]+"), entry))
        .toList();
  }

  boolean allows(String sender) {
    String address = sender.toLowerCase(Locale.ROOT);
    return allowedSenders.isEmpty()
        || (address.contains("@")
            && (allowedSenders.contains(address)
                || allowedSenders.contains(address.substring(address.lastIndexOf('@') + 1))));
  }
}
