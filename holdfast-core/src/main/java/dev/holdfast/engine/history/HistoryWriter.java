package dev.holdfast.engine.history;

import dev.holdfast.Hold;
import dev.holdfast.engine.support.ClientContext;
import dev.holdfast.util.Scheduler;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Decides which records the store gets, and when, and gathers them in batches. A short hold gets one record, at its end.
 * A longer one also gets one at once, in case its process dies, and again whenever the store might soon remove that.
 * Only the recorder's thread may use it.
 */
final class HistoryWriter {
    /** A lease that is younger than this is likely to have ended by the next tick. */
    static final long SHORT_HOLD = 10 * Scheduler.MILLI;

    /** How often a client with leases shows that it lives, which dates its death. */
    static final long HEARTBEAT = 30_000 * Scheduler.MILLI;

    /** How long finished holds wait for others to share a header with, in real time. */
    private static final long LINGER = 200 * Scheduler.MILLI;

    static final int BATCH_CHARS = 60_000;

    /** How far one tick's repeats may overdraw their budget. */
    private static final int REPEAT_CHARS_A_TICK = 16_000;

    static final long MIN_REPEAT = 5000 * Scheduler.MILLI;

    private final ClientContext context;
    private final HistorySettings settings;
    private final BatchSender sender;
    private final RepeatBudget repeats;

    /** Leases that have not been written, and were young at this tick or at the one before. */
    private List<WatchedCall> young = new ArrayList<>();

    private List<WatchedCall> older = new ArrayList<>();

    /** Leases that were written as held, in the order of that. */
    private final Set<WatchedCall> open = new LinkedHashSet<>();

    private final StringBuilder batch = new StringBuilder();
    private int records;
    private long charsWritten;
    private long batchTime;
    private long sealBy;
    private long lastSealed;

    HistoryWriter(ClientContext context, HistorySettings settings, ClockOffset clock, Runnable wake) {
        this.context = context;
        this.settings = settings;
        sender = new BatchSender(context, settings, clock, wake);
        repeats = new RepeatBudget(settings, context.scheduler.now());
    }

    void add(WatchedCall call, HoldRecord hold) {
        if (hold.state() == Hold.State.HELD && (hold.end() - hold.start()) * 1000 < SHORT_HOLD) {
            young.add(call);
        } else {
            write(call, hold);
        }
    }

    /** Adds a removal, whose time is by the client's clock. */
    void add(HistoryFormat.Removal removal) {
        begin();
        batch.append(HistoryFormat.removalLine(removal, batchTime / 1000));
        // Until it is there, a reader takes the lease for one whose end was never reported.
        added(true);
    }

    /** Ends a round of {@link #add}. With a {@code flush}, it holds nothing back, and completes that once all is sent. */
    void tick(long dropped, @Nullable CompletableFuture<Void> flush) {
        long now = context.scheduler.now();
        sender.dropped(dropped);
        List<WatchedCall> due = older;
        older = young;
        young = new ArrayList<>();
        if (flush != null) {
            due.addAll(older);
            older.clear();
        }
        for (WatchedCall call : due) {
            writeIfHeld(call, now);
        }
        repeatOpen(now);
        boolean sealDue = records > 0 && (flush != null || System.nanoTime() - sealBy >= 0);
        if (sealDue
                || sender.hasDropsToReport()
                || (records == 0 && !open.isEmpty() && now - lastSealed >= HEARTBEAT)) {
            seal();
        }
        if (flush != null) {
            sender.whenSent(flush);
        }
    }

    void send() {
        sender.send();
    }

    boolean hasUnwritten() {
        return records > 0 || !older.isEmpty();
    }

    /** Returns how many records the store has not confirmed. */
    long unsent() {
        return records + sender.unsent();
    }

    private void repeatOpen(long now) {
        if (!repeats.hasRoom(now, sender.spanKept()) || sender.isBehind()) {
            return;
        }
        long age = Math.max(MIN_REPEAT, Math.min(settings.keepMillis() * Scheduler.MILLI, sender.spanKept()) / 2);
        long before = charsWritten;
        for (int left = open.size(); left > 0 && charsWritten - before < REPEAT_CHARS_A_TICK; left--) {
            WatchedCall oldest = open.iterator().next();
            if (now - oldest.writtenAt < age && oldest.writtenAt > sender.lostUntil()) {
                break;
            }
            open.remove(oldest);
            writeIfHeld(oldest, now);
        }
        repeats.spend(charsWritten - before);
    }

    /** One that has ended comes through the inbox again. */
    private void writeIfHeld(WatchedCall call, long now) {
        if (!call.hasEnded()) {
            HoldRecord hold = call.describe(context.origin, now);
            if (hold.state() == Hold.State.HELD) {
                write(call, hold);
            }
        }
    }

    private void begin() {
        if (records == 0) {
            batchTime = context.scheduler.now();
            sealBy = System.nanoTime() + LINGER;
            batch.setLength(0);
            HistoryFormat.writeOrigin(batch, context.origin);
        }
    }

    private void write(WatchedCall call, HoldRecord hold) {
        begin();
        boolean held = hold.state() == Hold.State.HELD;
        boolean replaces = call.writtenAt >= 0;
        int whole = batch.length();
        try {
            HistoryFormat.write(batch, hold, batchTime / 1000, replaces, held ? call.leaseNanos(batchTime) / 1000 : 0);
            charsWritten += batch.length() - whole;
            whole = batch.length();
        } finally {
            batch.setLength(whole);
        }
        call.writtenAt = batchTime;
        if (held) {
            open.add(call);
        } else if (replaces) {
            open.remove(call);
        }
        // A reader would take the lease for one that never was, or for one whose holder died.
        added(held || replaces);
    }

    private void added(boolean urgent) {
        records++;
        if (urgent) {
            sealBy = System.nanoTime();
        }
        if (batch.length() >= BATCH_CHARS) {
            seal();
        }
    }

    private void seal() {
        lastSealed = context.scheduler.now();
        sender.add(records == 0 ? "" : batch.toString(), records, records == 0 ? lastSealed : batchTime);
        records = 0;
    }
}
