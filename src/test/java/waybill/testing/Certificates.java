package waybill.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A throwaway certificate for the name localhost alone, made with the JDK's keytool. */
public final class Certificates {
  private static final String PASSWORD = "changeit";
  private static final Path STORE =
      Path.of("target", "localhost-" + ProcessHandle.current().pid() + ".p12").toAbsolutePath();

  private Certificates() {}

  /** Has GreenMail serve it. */
  static synchronized void install() {
    try {
      if (!Files.exists(STORE)) {
        String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        String options =
            "-genkeypair -alias localhost -keyalg RSA -dname CN=localhost -ext SAN=dns:localhost -validity 3650 -storepass "
                + PASSWORD;
        List<String> command = new ArrayList<>(List.of(keytool, "-keystore", STORE.toString()));
        command.addAll(List.of(options.split(" ")));
        assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
    System.setProperty("greenmail.tls.keystore.file", STORE.toString());
    System.setProperty("greenmail.tls.keystore.password", PASSWORD);
  }

  /** The options that make a JVM trust it. */
  public static String[] trust() {
    return new String[] {
      "-Djavax.net.ssl.trustStore=" + STORE, "-Djavax.net.ssl.trustStorePassword=" + PASSWORD
    };
  }
}
