package waybill.operate.api;

import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a request that starts a run does its work. A small one stays on its event loop, and holds
 * no thread while it waits for its commit.
 */
final class RequestThreads {
  private static final int SMALL = 16 << 10;

  private final Context loop = Vertx.currentContext();

  /** Begins the work here or, if it may block or its body is large, on a worker. */
  <T> CompletionStage<T> begin(
      boolean blocks, byte @Nullable [] body, Supplier<CompletionStage<T>> work) {
    return blocks || (body != null && body.length > SMALL)
        ? onWorker(work).thenCompose(Function.identity())
        : work.get();
  }

  <T> CompletionStage<T> onWorker(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, Infrastructure.getDefaultWorkerPool());
  }

  /** For the stage after a commit, which would otherwise keep the database's writer busy. */
  Executor loop() {
    return task -> loop.runOnContext(now -> task.run());
  }
}
