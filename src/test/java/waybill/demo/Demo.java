package waybill.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static waybill.testing.Patience.eventually;

import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Properties;
import waybill.testing.Flowfinity;
import waybill.testing.MailServer;
import waybill.testing.Mails;
import waybill.testing.Packaged;
import waybill.testing.Receiver;

/** {@code mvn -Pdemo}: the packaged application among stand-ins on loopback. */
public final class Demo {
  private final Packaged world = new Packaged();

  private Demo() {}

  public static void main(String[] arguments) throws Exception {
    java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.OFF);
    Demo demo = new Demo();
    Runtime.getRuntime().addShutdownHook(new Thread(demo.world::stop));
    demo.run();
  }

  private void run() throws Exception {
    world.set("retry.first-delay", "2s", "retry.max-delay", "4s", "admin.password", "demo");
    world.flowfinity.answer(this::record);
    say("Starting Waybill beside a mail server and a stand-in for Flowfinity, all on loopback.");
    world.start();

    say("1. Mailing the sample: " + Mails.SAMPLE);
    send(Mails.mail("sample", Mails.SAMPLE));
    eventually(() -> assertThat(world.flowfinity.records()).hasSize(1));

    say("2. Flowfinity goes down, and another lead comes in.");
    world.flowfinity.answer(call -> Flowfinity.MAINTENANCE);
    send(Mails.lead("Patient"));
    eventually(() -> assertThat(world.alerts()).isNotEmpty());
    int shown = showAlerts(0);

    say("3. Waybill is killed and started again. Flowfinity comes back.");
    world.stop();
    world.flowfinity.answer(this::record);
    world.start();
    eventually(() -> assertThat(world.alertText()).contains("all is well"));
    shown = showAlerts(shown);

    invite();
    while (true) {
      Thread.sleep(500);
      shown = showAlerts(shown);
    }
  }

  private void invite() {
    say("It stays up for your own mail until you press Ctrl-C:");
    System.out.printf(
        """
          printf 'Subject: %s\\n\\n{"First":"Ada","Last":"Example"}\\n' |
            curl -s smtp://127.0.0.1:%d --mail-from me@example.org --mail-rcpt %s -T -
          curl -u admin:demo %s/api/runs
        Its log is %s
        """,
        Mails.SUBJECT,
        world.mail.smtpPort(),
        MailServer.ADDRESS,
        world.url(),
        world.folder.resolve("log"));
  }

  private Receiver.Answer record(Receiver.Call call) {
    Receiver.Answer answer = world.flowfinity.normally(call);
    System.out.println("   Flowfinity has the record " + answer.body());
    return answer;
  }

  private int showAlerts(int shown) {
    List<String> alerts = world.alerts();
    alerts.stream()
        .skip(shown)
        .forEach(
            alert ->
                System.out.print(
                    "   The operator gets a mail:\n"
                        + alert.strip().replaceAll("(?m)^", "   | ")
                        + "\n"));
    return alerts.size();
  }

  private void send(String raw) throws MessagingException {
    Properties smtp = new Properties();
    smtp.put("mail.smtp.host", "127.0.0.1");
    smtp.put("mail.smtp.port", String.valueOf(world.mail.smtpPort()));
    MimeMessage mail =
        new MimeMessage(Session.getInstance(smtp), new ByteArrayInputStream(raw.getBytes(UTF_8)));
    try (Transport transport = mail.getSession().getTransport("smtp")) {
      transport.connect();
      transport.sendMessage(mail, InternetAddress.parse(MailServer.ADDRESS));
    }
  }

  private static void say(String text) {
    System.out.println("\n" + text);
  }
}
