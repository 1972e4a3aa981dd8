package dev.holdfast.engine.history;

import dev.holdfast.ConfigurationException;
import dev.holdfast.History;
import dev.holdfast.StoreUnavailableException;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Scheduler;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends batches to the store, one at a time and in order, and repeats one that fails. While the store does not take
 * them it keeps the first few megabytes, which tell how the trouble began, and drops and counts the rest. Only the
 * recorder's thread may use it.
 */
final class BatchSender {
    private static final Logger log = LoggerFactory.getLogger(History.class);

    private static final int MAX_QUEUED_CHARS = 4 << 20;

    /** What a batch costs besides its text, so that empty ones are bounded too. */
    private static final int OVERHEAD = 100;

    private static final long RETRY_PAUSE = 500 * Scheduler.MILLI;

    /** A store that refuses will refuse again, and may log each attempt. */
    private static final long REFUSAL_PAUSE = 5000 * Scheduler.MILLI;

    private static final long ANSWER_LIMIT = 30_000 * Scheduler.MILLI;

    /** For how long the clocks are trusted not to drift apart, and how often an idle client has the store sweep. */
    private static final long OPEN_FOR = 60_000 * Scheduler.MILLI;

    private record Batch(
            long serial, String text, int records, long time, long dropped, CompletableFuture<Void> tried) {}

    private record Answer(long at, long storeTime, long cutAt) {}

    private final ClientContext context;
    private final HistorySettings settings;
    private final ClockOffset clock;
    private final Runnable wake;
    private final Deque<Batch> queue = new ArrayDeque<>();
    private final OnceAMinute failureWarnings = new OnceAMinute();
    private final OnceAMinute dropWarnings = new OnceAMinute();

    private long queuedChars;
    private long serial;
    private long dropped;
    private long droppedUntil = -1;
    private long lostUntil = -1;
    private long spanKept = Long.MAX_VALUE;
    private long openUntil = -1;
    private long pausedUntil = System.nanoTime();

    private @Nullable CompletableFuture<Answer> pending;
    private boolean appending;
    private long sentAt;
    private long giveUpAt;

    BatchSender(ClientContext context, HistorySettings settings, ClockOffset clock, Runnable wake) {
        this.context = context;
        this.settings = settings;
        this.clock = clock;
        this.wake = wake;
    }

    /** Queues some records, whose times count from {@code time} by the client's clock. */
    void add(String text, int records, long time) {
        if (queuedChars + text.length() + OVERHEAD > MAX_QUEUED_CHARS) {
            droppedUntil = time;
            dropped(records);
            return;
        }
        queue.add(new Batch(++serial, text, records, time, dropped, new CompletableFuture<>()));
        queuedChars += text.length() + OVERHEAD;
        dropped = 0;
    }

    void dropped(long records) {
        dropped += records;
        if (records > 0 && dropWarnings.isDue()) {
            log.warn("Records of the history are being dropped, because the store does not take them fast enough."
                    + " Locks are not affected.");
        }
    }

    boolean hasDropsToReport() {
        return dropped > 0 && queue.isEmpty();
    }

    /** Tells whether more than a full batch waits for the store. */
    boolean isBehind() {
        return queuedChars > HistoryWriter.BATCH_CHARS;
    }

    /** Returns how many records the store has neither confirmed nor been told are dropped. */
    long unsent() {
        return dropped
                + queue.stream()
                        .mapToLong(batch -> batch.records + batch.dropped)
                        .sum();
    }

    /** Returns the time of the last batch that was dropped, once the store has caught up again. */
    long lostUntil() {
        return lostUntil;
    }

    /** Returns for how many nanoseconds the size limit now lets the store keep a record. */
    long spanKept() {
        return spanKept;
    }

    /** Completes {@code done} when all that is queued has been sent, or an attempt has failed. */
    void whenSent(CompletableFuture<Void> done) {
        pausedUntil = System.nanoTime();
        Batch last = queue.pollLast();
        if (last == null) {
            done.complete(null);
        } else {
            queue.add(new Batch(last.serial, last.text, last.records, last.time, last.dropped, done));
            var unused = done.thenRun(() -> last.tried.complete(null));
        }
    }

    /** Takes an answer that has come, and sends the next request. It does not block. */
    void send() {
        if (pending != null) {
            if (!pending.isDone() && System.nanoTime() - giveUpAt < 0) {
                return;
            }
            CompletableFuture<Answer> ended = pending;
            pending = null;
            ended.completeExceptionally(new StoreUnavailableException("it did not answer in time"));
            try {
                answered(ended.join());
            } catch (CompletionException | CancellationException e) {
                failed(Futures.unwrap(e));
            }
        }
        if (System.nanoTime() - pausedUntil < 0) {
            return;
        }
        sentAt = context.scheduler.now();
        Batch first = queue.peek();
        if (sentAt >= openUntil) {
            appending = false;
            await(context.store.openHistory().thenApply(time -> new Answer(context.scheduler.now(), time, 0)));
        } else if (first != null) {
            appending = true;
            String header = new HistoryFormat.Header(
                            context.ids.clientId,
                            first.serial,
                            first.time / 1000 + clock.micros(),
                            settings,
                            first.dropped)
                    .line();
            await(context.store
                    .appendHistory(header + first.text, settings.keepMillis(), settings.maxBytes())
                    .thenApply(page -> new Answer(context.scheduler.now(), page.now(), page.cutAt())));
        }
    }

    private void await(CompletableFuture<Answer> answer) {
        giveUpAt = System.nanoTime() + ANSWER_LIMIT;
        pending = answer;
        var unused = answer.whenComplete((value, failure) -> wake.run());
    }

    private void answered(Answer answer) {
        clock.observed(sentAt, answer.at, answer.storeTime);
        openUntil = answer.at + OPEN_FOR;
        if (appending) {
            Batch sent = queue.remove();
            queuedChars -= sent.text.length() + OVERHEAD;
            spanKept = answer.cutAt == 0 ? Long.MAX_VALUE : (answer.storeTime - answer.cutAt) * 1000;
            lostUntil = queue.isEmpty() ? droppedUntil : lostUntil;
            sent.tried.complete(null);
        }
    }

    private void failed(Throwable failure) {
        boolean refused = failure instanceof ConfigurationException;
        openUntil = -1;
        pausedUntil = System.nanoTime() + (refused ? REFUSAL_PAUSE : RETRY_PAUSE);
        // An outage that has cost no record yet is for the lock calls to report.
        if ((refused || !queue.isEmpty()) && failureWarnings.isDue()) {
            log.warn("The store does not take the history, and locks go on without it: {}", failure.getMessage());
        }
        queue.forEach(batch -> batch.tried.complete(null));
    }
}
