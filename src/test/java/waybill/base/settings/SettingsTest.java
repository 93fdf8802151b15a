package waybill.base.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import waybill.connect.account.MailAccount;
import waybill.connect.account.NetworkSettings;
import waybill.connect.callback.CallbackPolicy;
import waybill.testing.OneDatabase;

@OneDatabase
class SettingsTest {
  @TempDir Path folder;

  @Test
  void aFileAsWindowsSavesItReadsLikeACleanOne() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("f"),
            "\uFEFFwaybill.IMAP.Poll = 5 S \r\nwaybill.imap.password=ä${x}#1\r\nwaybill.imap.since=\r\n");
    Settings imap = new Settings(SettingsFile.read(file)).group("imap");

    assertThat(imap.duration("poll", Duration.ZERO)).hasSeconds(5);
    assertThat(imap.optional("password")).contains("ä${x}#1");
    assertThat(imap.optional("since")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          CORP\\leads          | CORP\\leads
          CORP\\tom            | CORP\\tom
          CORP\\\\tom          | CORP\\tom
          C:\\users\\data\\    | C:\\users\\data\\
          \\\\server\\share    | \\\\server\\share
          https\\://x/\\u00e4  | https://x/ä
          """)
  void aBackslashIsKeptAsTypedAndSwallowsNoLine(String typed, String meant) {
    String file = "a=" + typed + "\r\nlist=x,\\\n  y\n";

    assertThat(SettingsFile.parse("f", file.getBytes(UTF_8)))
        .isEqualTo(Map.of("a", meant, "list", "x,y"));
  }

  @Test
  void aFileThatIsNotUtf8IsRefusedByName() throws IOException {
    Path file = Files.writeString(folder.resolve("f"), "waybill.imap.password=ä", ISO_8859_1);

    assertThatThrownBy(() -> SettingsFile.read(file)).hasMessageContaining("is not UTF-8");
  }

  @Test
  void anEnvironmentVariableIsItsProperty() {
    Settings settings = new Settings(Map.of("WAYBILL_IMAP_STALE_AFTER", "2h"));

    assertThat(settings.group("imap").duration("stale-after", Duration.ZERO)).hasHours(2);
  }

  @Test
  void aNameIsASecretsByItsEnding() {
    assertThat(
            List.of(
                "imap.password",
                "passwd",
                "client-secret",
                "access_token",
                "credential",
                "Credentials",
                "Authorization",
                "X-Auth",
                "Set-Cookie",
                "webhook-signature",
                "header-value",
                "X-API-Key",
                "key",
                "sig",
                "x_sig"))
        .allMatch(Secrets::isSecretName);
    assertThat(List.of("Idempotency-Key", "token-url", "key-user", "Content-Type", "essig", ""))
        .noneMatch(Secrets::isSecretName);
  }

  @Test
  void aWrongSecretIsNamedButNotShown() {
    Settings settings = new Settings(Map.of("waybill.callback.secret", "hunter2"));
    CallbackPolicy.from(settings.group("callback"));

    assertThatThrownBy(settings::requireValid)
        .hasMessageContaining("waybill.callback.secret must be")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void mailServersGetTlsAndHostNameChecksByDefault() {
    Settings none = new Settings(Map.of());

    assertThat(MailAccount.imap(none).properties(new NetworkSettings(none, none.secrets())))
        .containsEntry("mail.imap.ssl.enable", "true")
        .containsEntry("mail.imap.ssl.checkserveridentity", "true");
    assertThat(MailAccount.smtp(none).properties(new NetworkSettings(none, none.secrets())))
        .containsEntry("mail.smtp.starttls.required", "true")
        .containsEntry("mail.smtp.ssl.checkserveridentity", "true");
  }

  @ParameterizedTest
  @ValueSource(strings = {"p ${ERP_KEY} ", "p ${ERP_KEY} \n", "\uFEFFp ${ERP_KEY} \r\n"})
  void aSecretFromAFileLosesOnlyItsLineEndAndIsHidden(String content) throws IOException {
    String file = Files.writeString(folder.resolve("key"), content).toString();
    Settings settings = new Settings(Map.of("WAYBILL_CRM_API_KEY_FILE", file));

    assertThat(settings.optional("crm.api-key")).contains("p ${ERP_KEY} ");
    assertThat(settings.secrets().hide("is p ${ERP_KEY} .")).isEqualTo("is ***.");
    settings.faultUnread(List.of("waybill.crm.api-key-file"));
    settings.requireValid();
  }

  @Test
  void aFileThatGivesNoOneSecretIsRefused() throws IOException {
    Settings settings =
        new Settings(
            Map.of(
                "waybill.a.password-file", "hunter22",
                "waybill.b.password-file", Files.writeString(folder.resolve("b"), "\n").toString(),
                "waybill.c.password-file",
                    Files.writeString(folder.resolve("c"), "one\ntwo").toString(),
                "waybill.d.password-file", Files.writeString(folder.resolve("d"), "one").toString(),
                "waybill.d.password", "other"));

    assertThatThrownBy(settings::requireValid)
        .hasMessageContainingAll(
            "a.password-file does not name a file",
            "b.password-file names",
            "c.password-file names",
            "d.password-file is set, and so is")
        .hasMessageNotContaining("hunter22");
  }

  @ParameterizedTest
  @CsvSource({
    "%prod.waybill.crm.api-key=k, for a profile",
    "waybill.crm.api-key=${ERP_KEY}, WAYBILL_CRM_API_KEY",
    "waybill.crm.url=https://${erp.host:x}/a, WAYBILL_CRM_URL"
  })
  void aProfileOrAVariableIsRefused(String line, String advice) {
    assertThatThrownBy(() -> SettingsFile.parse("f", line.getBytes(UTF_8)))
        .hasMessageContaining(advice);
  }
}
