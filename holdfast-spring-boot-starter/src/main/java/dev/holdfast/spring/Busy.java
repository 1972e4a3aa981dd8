package dev.holdfast.spring;

import dev.holdfast.DistributedLock;
import dev.holdfast.LockHolder;
import dev.holdfast.LockTimeoutException;
import dev.holdfast.spi.Text;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Explains a failed {@code tryLock}, which does not say who holds the lock. */
final class Busy {

    private Busy() {}

    /** Names the holder if the store tells it within {@code limit}. */
    static LockTimeoutException of(DistributedLock lock, Duration wait, Duration limit) throws InterruptedException {
        String news = "Lock " + Text.quote(lock.name()) + " was still busy after " + Text.of(wait) + ".";
        try {
            LockHolder holder =
                    limit.compareTo(Duration.ZERO) > 0 ? holder(lock, limit).orElse(null) : null;
            return new LockTimeoutException(
                    holder == null ? news : news + " It is held by " + holder + ".", lock.name(), holder);
        } catch (ExecutionException | TimeoutException e) {
            LockTimeoutException busy = new LockTimeoutException(news, lock.name(), null);
            busy.addSuppressed(e);
            return busy;
        }
    }

    /** The question takes no time limit and may last seconds, so another thread asks it. */
    private static Optional<LockHolder> holder(DistributedLock lock, Duration limit)
            throws InterruptedException, ExecutionException, TimeoutException {
        FutureTask<Optional<LockHolder>> question = new FutureTask<>(lock::holder);
        Thread asker = new Thread(question, "holdfast-holder-query");
        asker.setDaemon(true);
        asker.start();
        return question.get(limit.toMillis(), TimeUnit.MILLISECONDS);
    }
}
