package waybill.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.icegreen.greenmail.store.MailFolder;
import com.icegreen.greenmail.store.StoredMessage;
import com.icegreen.greenmail.user.GreenMailUser;
import com.icegreen.greenmail.util.GreenMail;
import com.icegreen.greenmail.util.ServerSetup;
import jakarta.mail.Flags;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.internet.MimeMessage;
import java.io.ByteArrayInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;
import waybill.data.text.MimeParser;

/** GreenMail on loopback, with the account that Waybill reads and whatever Waybill sends. */
public final class MailServer implements AutoCloseable {
  public static final String ADDRESS = "leads@example.com";
  public static final String PASSWORD = "m41l p&ss+${x}";

  /** A mail that went out. */
  public record Sent(String to, String subject, String text, MimeMessage message) {}

  private final GreenMail server;
  private final GreenMailUser account;

  public MailServer(boolean tls) {
    MimeParser.beLenient(); // this JVM's Waybill shares Jakarta Mail with the server
    Certificates.install();
    server =
        new GreenMail(
            Stream.of(tls ? "imaps" : "imap", tls ? "smtps" : "smtp", "pop3")
                .map(protocol -> new ServerSetup(0, "127.0.0.1", protocol).dynamicPort())
                .peek(setup -> setup.setServerStartupTimeout(20_000))
                .toArray(ServerSetup[]::new));
    server.start();
    account = server.setUser(ADDRESS, "leads", PASSWORD);
  }

  public int imapPort() {
    return (server.getImap() == null ? server.getImaps() : server.getImap()).getPort();
  }

  public int smtpPort() {
    return (server.getSmtp() == null ? server.getSmtps() : server.getSmtp()).getPort();
  }

  public int pop3Port() {
    return server.getPop3().getPort();
  }

  /** GreenMail checks an XOAUTH2 token against this too. */
  public void setPassword(String password) {
    account.setPassword(password);
  }

  public void deliver(String raw) {
    deliver("INBOX", raw.getBytes(UTF_8), Instant.now());
  }

  public void deliver(String folder, byte[] raw, Instant received, Flags.Flag... flags) {
    try {
      MimeMessage message =
          new MimeMessage(Session.getInstance(new Properties()), new ByteArrayInputStream(raw));
      Flags set = new Flags();
      Stream.of(flags).forEach(set::add);
      folder(folder).appendMessage(message, set, Date.from(received));
    } catch (MessagingException e) {
      throw new IllegalStateException(e);
    }
  }

  public MailFolder folder(String name) {
    var host = server.getManagers().getImapHostManager();
    try {
      MailFolder folder = host.getFolder(account, name);
      return folder == null ? host.createMailbox(account, name) : folder;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public List<Sent> sentTo(String address) {
    GreenMailUser user = server.getUserManager().getUserByEmail(address);
    List<Sent> sent = new ArrayList<>();
    try {
      if (user != null) {
        for (StoredMessage stored :
            server
                .getManagers()
                .getImapHostManager()
                .getInbox(user)
                .getMessages()
                .toArray(StoredMessage[]::new)) {
          MimeMessage mail = stored.getMimeMessage();
          sent.add(
              new Sent(
                  address,
                  mail.getSubject(),
                  mail.getContent().toString().replace("\r", ""),
                  mail));
        }
      }
      return sent;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  public List<String> recipients() {
    return server.getUserManager().listUser().stream()
        .map(GreenMailUser::getEmail)
        .filter(a -> !a.equals(ADDRESS))
        .toList();
  }

  @Override
  public void close() {
    server.stop();
  }
}
