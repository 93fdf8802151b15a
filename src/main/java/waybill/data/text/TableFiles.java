package waybill.data.text;

import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import waybill.data.table.TableReader;
import waybill.durable.Hold;

/** The files in which a table is looked for. */
public final class TableFiles {
  private static final Pattern NAME = Pattern.compile("(?is).*\\.(csv|tsv|txt|xlsx|xlsm|xls)");
  private static final Pattern TYPE =
      Pattern.compile("text/(csv|tab-separated-values)|application/(csv|.*spreadsheetml\\.sheet)");

  private TableFiles() {}

  /** A file that was sent directly, and not as a mail's attachment. */
  public static TableReader.File of(byte[] file) {
    return file("", file, "");
  }

  static List<TableReader.File> inMail(byte[] raw) {
    MailParts parts = MailParts.of(raw);
    List<TableReader.File> files =
        parts.files().stream()
            .flatMap(part -> MailParts.reading(() -> file(part)).stream())
            .toList();
    if (files.isEmpty()) {
      throw new Hold(parts.sealed().orElse("the mail has no .csv or .xlsx attachment"));
    }
    return files;
  }

  private static Optional<TableReader.File> file(Part part) throws MessagingException, IOException {
    String name = MimeParser.fileName(part);
    if (!NAME.matcher(name).matches() && !TYPE.matcher(MimeParser.typeOf(part)).matches()) {
      return Optional.empty();
    }
    try (InputStream content = MimeParser.content(part)) {
      return Optional.of(
          file(name, content.readAllBytes(), MimeParser.parameter(part, "charset").strip()));
    }
  }

  private static TableReader.File file(String name, byte[] bytes, String charset) {
    return new TableReader.File(
        name,
        bytes,
        () ->
            MailParts.reading(() -> PartText.decode(bytes, charset.isEmpty() ? "UTF-8" : charset)));
  }
}
