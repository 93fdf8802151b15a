package waybill.base;

import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.commons.io.function.IOConsumer;
import org.apache.commons.io.output.CountingOutputStream;

/** Collects a large output in one array of its size. A growing buffer needs twice that. */
public final class ExactBytes {
  private ExactBytes() {}

  /** The writer is called twice, and must write the same each time. */
  public static byte[] of(IOConsumer<OutputStream> writer) {
    try (CountingOutputStream counter = new CountingOutputStream(OutputStream.nullOutputStream())) {
      writer.accept(counter);
      byte[] bytes = new byte[counter.getCount()];
      writer.accept(new ByteBufOutputStream(Unpooled.wrappedBuffer(bytes).clear()));
      return bytes;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
