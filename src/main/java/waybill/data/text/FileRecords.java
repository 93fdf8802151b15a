package waybill.data.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import waybill.base.NamedFile;
import waybill.data.table.TableReader;
import waybill.durable.Hold;

/** Reads a mail or a file as records: each row of a table is one, and any other text is one. */
public final class FileRecords {
  private static final Pattern TABLE =
      Pattern.compile("(?is).*(\\.(csv|tsv)|[/+]csv|tab-separated-values|ms-excel)\\b.*");

  /** A row, whose quoted cells may have line breaks. */
  private static final Pattern ROW =
      Pattern.compile("(?:(?<![^,;\\t|\\r\\n])\"(?:[^\"]++|\"\")*+\"|[^\\r\\n])++");

  /** Control characters, by which a file shows that it is no text. */
  private static final Pattern BINARY = Pattern.compile("\\A%PDF-|[\\x01-\\x08\\x0E-\\x19]");

  private static final int HEAD = 8 << 10;

  private FileRecords() {}

  /** Returns false if a part of the file cannot be read, such as a PDF or a locked workbook. */
  public static boolean read(NamedFile file, Consumer<String> records) {
    try {
      return file.type().equals(MimeParser.TYPE)
          ? MailParts.reading(() -> readMail(file.content(), records))
          : readFile(file, "UTF-8", records);
    } catch (Hold unreadable) {
      records.accept(new String(file.content(), UTF_8));
      return false;
    }
  }

  private static boolean readMail(byte[] raw, Consumer<String> records)
      throws MessagingException, IOException {
    Part mail = MimeParser.parse(raw);
    for (String header : List.of("From", "To", "Cc", "Reply-To", "Subject")) {
      records.accept(MimeParser.header(mail, header));
    }
    boolean whole = true;
    for (Part part : MimeParser.leaves(mail)) {
      String type = MimeParser.typeOf(part);
      String name = MimeParser.fileName(part);
      records.accept(name);
      try (InputStream content = MimeParser.content(part)) {
        if (type.matches("text/(plain|html)") && name.isEmpty()) {
          records.accept(MailView.textOf(part));
        } else if (!type.startsWith("image/")
            || !Part.INLINE.equalsIgnoreCase(part.getDisposition())) {
          String charset = MimeParser.parameter(part, "charset").strip();
          whole &=
              readFile(
                  new NamedFile(name, type, content.readAllBytes()),
                  charset.isEmpty() ? "UTF-8" : charset,
                  records);
        }
      } catch (Hold unreadable) {
        whole = false;
      }
    }
    return whole;
  }

  private static boolean readFile(NamedFile file, String charset, Consumer<String> records) {
    if (TableReader.eachRowOfWorkbook(
        file.content(), cells -> records.accept(String.join(" | ", cells)))) {
      return true;
    }
    // Only its beginning is decoded for this, since a picture or a PDF may be large.
    if (BINARY.matcher(PartText.decode(Arrays.copyOf(file.content(), HEAD), charset)).find()) {
      return false;
    }
    String text = PartText.decode(file.content(), charset);
    if (text.indexOf('\uFFFD') >= 0) {
      // Excel saves a CSV file like this. The flows refuse it, and its run keeps it.
      text = PartText.decode(file.content(), "windows-1252");
    }
    text = text.replace("\0", "");
    if (TABLE.matcher(file.name() + " " + file.type()).matches() || beginsLikeTable(text)) {
      ROW.matcher(text).results().forEach(row -> records.accept(row.group()));
    } else {
      records.accept(file.type().startsWith("text/html") ? HtmlText.shown(text) : text);
    }
    return true;
  }

  /** Whether the first three lines have the same number of one delimiter. */
  private static boolean beginsLikeTable(String text) {
    List<String> lines = text.lines().limit(3).toList();
    return lines.size() == 3
        && !text.stripLeading().matches("(?s)[\\[{<].*")
        && ",;\t|"
            .chars()
            .anyMatch(
                delimiter ->
                    lines.get(0).indexOf(delimiter) >= 0
                        && lines.stream()
                                .map(line -> line.chars().filter(each -> each == delimiter).count())
                                .distinct()
                                .count()
                            == 1);
  }
}
