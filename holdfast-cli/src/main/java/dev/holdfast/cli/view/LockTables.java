package dev.holdfast.cli.view;

import dev.holdfast.Deadlock;
import dev.holdfast.LockHolder;
import dev.holdfast.LockMode;
import dev.holdfast.LockState;
import dev.holdfast.LockWaiter;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;

/** The tables in which locks are shown. */
public final class LockTables {

    private LockTables() {}

    /** Starts a table with one row for each name. */
    public static Table summary() {
        return new Table("NAME", "MODE", "HOLDERS", "WAITERS", "HELD", "LEFT", "CLIENT", "HOST", "PID");
    }

    /** Returns the row of a name that is held. It shows the oldest holder. */
    public static String[] summaryRow(LockState lock, Instant now) {
        LockHolder oldest = lock.holders().get(0);
        return new String[] {
            TerminalText.text(lock.name()),
            mode(lock),
            Integer.toString(lock.holders().size()),
            Integer.toString(lock.waiters().size()),
            held(oldest, now),
            left(oldest),
            text(oldest.clientName()),
            text(oldest.host()),
            number(oldest.pid())
        };
    }

    /** Lists the holders of a name. */
    public static Table holders(LockState lock, Instant now) {
        Table table = new Table("LEASE", "TOKEN", "MODE", "HELD", "LEFT", "CLIENT", "HOST", "PID", "THREAD");
        for (LockHolder holder : lock.holders()) {
            table.add(
                    text(holder.leaseId()),
                    number(holder.token()),
                    share(holder.mode(), holder.permits()),
                    held(holder, now),
                    left(holder),
                    text(holder.clientName()),
                    text(holder.host()),
                    number(holder.pid()),
                    text(holder.thread()));
        }
        return table;
    }

    /** Lists the waiters for a name, in order. */
    public static Table waiters(LockState lock, Instant now) {
        Table table = new Table("PLACE", "WANTS", "WAITED", "CLIENT", "HOST", "PID", "THREAD");
        int place = 0;
        for (LockWaiter waiter : lock.waiters()) {
            table.add(
                    Integer.toString(++place),
                    share(waiter.mode(), waiter.permits()),
                    age(waiter.since(), now),
                    TerminalText.text(waiter.clientName()),
                    TerminalText.text(waiter.host()),
                    Long.toString(waiter.pid()),
                    TerminalText.text(waiter.thread()));
        }
        return table;
    }

    /** Lists the threads of a cycle. */
    public static Table cycle(Deadlock deadlock, Instant now) {
        Table table = new Table("CLIENT", "HOST", "PID", "THREAD", "HOLDS", "LEASE", "AWAITS", "WAITED");
        for (Deadlock.Link link : deadlock.links()) {
            LockWaiter who = link.waiter();
            table.add(
                    TerminalText.text(who.clientName()),
                    TerminalText.text(who.host()),
                    Long.toString(who.pid()),
                    TerminalText.text(who.thread()),
                    TerminalText.text(link.holds()),
                    TerminalText.text(link.leaseId()),
                    TerminalText.text(link.waitsFor()),
                    age(who.since(), now));
        }
        return table;
    }

    /** Says in one word how a name is held. For a semaphore, that has the permits in use and the size. */
    public static String mode(LockState lock) {
        if (lock.size().isPresent()) {
            return "permits:"
                    + lock.holders().stream().mapToInt(LockHolder::permits).sum() + "/"
                    + lock.size().getAsInt();
        }
        return lock.mode().map(LockTables::word).orElse("free");
    }

    static String word(LockMode mode) {
        return mode.name().toLowerCase(Locale.ROOT);
    }

    static String share(LockMode mode, int permits) {
        return mode == LockMode.PERMITS ? "permits:" + permits : word(mode);
    }

    private static String held(LockHolder holder, Instant now) {
        return holder.since().map(since -> age(since, now)).orElse(TerminalText.NONE);
    }

    private static String left(LockHolder holder) {
        return holder.remaining().map(TerminalText::time).orElse(TerminalText.NONE);
    }

    private static String age(Instant since, Instant now) {
        return TerminalText.time(Duration.between(since, now));
    }

    static String text(Optional<String> text) {
        return text.map(TerminalText::text).orElse(TerminalText.NONE);
    }

    static String number(OptionalLong number) {
        return number.isPresent() ? Long.toString(number.getAsLong()) : TerminalText.NONE;
    }
}
