package waybill.app.binary;

import com.oracle.svm.core.annotate.Substitute;
import com.oracle.svm.core.annotate.TargetClass;
import java.io.InputStream;
import java.util.function.UnaryOperator;
import java.util.zip.GZIPInputStream;
import org.apache.hc.client5.http.entity.DeflateInputStream;
import org.apache.hc.client5.http.entity.compress.ContentCodecRegistry;
import org.apache.hc.client5.http.entity.compress.ContentCoding;
import org.apache.hc.client5.http.entity.compress.DecompressingEntity;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.io.IOFunction;
import org.jspecify.annotations.Nullable;

/**
 * HttpClient's further content codings refer to optional libraries, which a native build would have
 * to link.
 */
@TargetClass(ContentCodecRegistry.class)
final class OnlyJdkCodings {
  private OnlyJdkCodings() {}

  @Substitute
  public static @Nullable UnaryOperator<HttpEntity> decoder(ContentCoding coding) {
    return Decoder.of(coding);
  }

  private record Decoder(IOFunction<InputStream, InputStream> unpack)
      implements UnaryOperator<HttpEntity> {
    static @Nullable Decoder of(ContentCoding coding) {
      return coding == ContentCoding.GZIP
          ? new Decoder(GZIPInputStream::new)
          : coding == ContentCoding.DEFLATE ? new Decoder(DeflateInputStream::new) : null;
    }

    @Override
    public HttpEntity apply(HttpEntity packed) {
      return new DecompressingEntity(packed, unpack);
    }
  }
}
