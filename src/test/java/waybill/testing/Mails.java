package waybill.testing;

import static java.util.stream.Collectors.joining;

import java.util.stream.Stream;

/** Mails for tests. All names and addresses in them are made up. */
public final class Mails {
  public static final String SUBJECT = "Flowfinity Actions operation";
  public static final String SAMPLE =
      "{'First':'John', 'Last':'Smith', 'Phone':'123456', 'Company':'Example Inc'}";

  private Mails() {}

  public static String id(String name) {
    return name + "@example.org";
  }

  /** A lead whose Message-ID and last name come from the name. */
  public static String lead(String name) {
    return mail(name, SAMPLE.replace("Smith", name));
  }

  public static String mail(String name, String body, String... headers) {
    return Stream.concat(
                Stream.of(headers),
                Stream.of(
                        "From: sender@example.org",
                        "Subject: " + SUBJECT,
                        "Message-ID: <" + id(name) + ">",
                        "Content-Type: text/plain; charset=utf-8")
                    .filter(
                        usual ->
                            Stream.of(headers)
                                .noneMatch(
                                    h -> h.startsWith(usual.substring(0, usual.indexOf(':') + 1)))))
            .filter(header -> !header.endsWith(":"))
            .collect(joining("\r\n"))
        + "\r\n\r\n"
        + body
        + "\r\n";
  }
}
