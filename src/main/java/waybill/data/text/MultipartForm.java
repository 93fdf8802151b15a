package waybill.data.text;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import jakarta.mail.MessagingException;
import jakarta.mail.Part;
import jakarta.mail.internet.ContentDisposition;
import jakarta.mail.internet.MimeMultipart;
import jakarta.mail.util.ByteArrayDataSource;
import java.io.IOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import waybill.base.BodyText;
import waybill.base.Causes;
import waybill.base.Json;
import waybill.base.NamedFile;
import waybill.base.UrlEncodedForm;

/** Reads a request's body of the type {@code multipart/form-data}. */
public final class MultipartForm {
  private MultipartForm() {}

  public static boolean isType(@Nullable String type) {
    return String.valueOf(type).toLowerCase(Locale.ROOT).startsWith("multipart/form-data");
  }

  /**
   * The fields as text, and the files as files. A file field that was left empty is left out.
   * Throws {@link IllegalArgumentException} if it cannot be read.
   */
  public static ObjectNode in(byte[] body, String type) {
    ObjectNode fields = Json.object();
    try {
      MimeMultipart parts = new MimeMultipart(new ByteArrayDataSource(body, type));
      if (!parts.isComplete()) {
        throw new IllegalArgumentException("the multipart form is cut off");
      }
      for (int at = 0; at < parts.getCount(); at++) {
        Part part = parts.getBodyPart(at);
        String[] stated =
            requireNonNullElse(part.getHeader("Content-Disposition"), new String[] {"form-data"});
        ContentDisposition disposition = new ContentDisposition(stated[0]);
        String name =
            MimeParser.fromRawBytes(requireNonNullElse(disposition.getParameter("name"), ""));
        byte[] content = MimeParser.content(part).readAllBytes();
        if (disposition.getParameter("filename") == null) {
          UrlEncodedForm.add(
              fields,
              name,
              TextNode.valueOf(
                  UrlEncodedForm.text(
                      content,
                      BodyText.charsetName(part.getContentType()).isPresent()
                          ? part.getContentType()
                          : type)));
        } else if (content.length > 0 || !MimeParser.fileName(part).isEmpty()) {
          UrlEncodedForm.add(
              fields,
              name,
              new NamedFile(MimeParser.fileName(part), MimeParser.typeOf(part), content).toJson());
        }
      }
    } catch (MessagingException | IOException e) {
      throw new IllegalArgumentException("the multipart form is damaged: " + Causes.describe(e));
    }
    return fields;
  }
}
