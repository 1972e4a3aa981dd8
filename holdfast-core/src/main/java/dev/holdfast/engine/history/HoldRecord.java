package dev.holdfast.engine.history;

import dev.holdfast.Hold;
import dev.holdfast.LeaseLoss;
import dev.holdfast.LockMode;
import dev.holdfast.spi.Claimant;
import dev.holdfast.spi.Share;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The one implementation of {@link Hold}. Times are microseconds.
 *
 * @param tokenOrZero zero if the call was not granted
 * @param start when the wait ended
 * @param end when the lease ended, or while it is held, when that was last known
 * @param detail the explanation, or empty
 * @param kept for how long after its end a released lease left the name taken
 */
record HoldRecord(
        String name,
        Share share,
        long tokenOrZero,
        Claimant caller,
        long waitedMicros,
        long start,
        long end,
        State state,
        LeaseLoss.@Nullable Reason reason,
        String detail,
        long kept)
        implements Hold {

    static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    /** Saturates, so that {@link Instant#MIN} and {@link Instant#MAX} can stand for no bound. */
    static long micros(Instant time) {
        long seconds = Math.max(0, Math.min(time.getEpochSecond(), Long.MAX_VALUE / 2_000_000));
        return seconds * 1_000_000 + time.getNano() / 1000;
    }

    HoldRecord endedAs(State how, long when, LeaseLoss.@Nullable Reason why, String explanation) {
        return new HoldRecord(
                name, share, tokenOrZero, caller, waitedMicros, start, Math.max(start, when), how, why, explanation, 0);
    }

    HoldRecord keptFor(long micros) {
        return new HoldRecord(
                name, share, tokenOrZero, caller, waitedMicros, start, end, state, reason, detail, micros);
    }

    HoldRecord later(long micros) {
        return new HoldRecord(
                name,
                share,
                tokenOrZero,
                caller,
                waitedMicros,
                start + micros,
                end + micros,
                state,
                reason,
                detail,
                kept);
    }

    Key key() {
        return new Key(name, tokenOrZero);
    }

    @Override
    public OptionalLong token() {
        return state == State.NOT_GRANTED ? OptionalLong.empty() : OptionalLong.of(tokenOrZero);
    }

    @Override
    public LockMode mode() {
        return share.mode();
    }

    @Override
    public int permits() {
        return share.permits();
    }

    @Override
    public String clientName() {
        return caller.origin().clientName();
    }

    @Override
    public String host() {
        return caller.origin().host();
    }

    @Override
    public long pid() {
        return caller.origin().pid();
    }

    @Override
    public String thread() {
        return caller.thread();
    }

    @Override
    public Instant asked() {
        return instant(start - waitedMicros);
    }

    @Override
    public Duration waited() {
        return Duration.of(waitedMicros, ChronoUnit.MICROS);
    }

    @Override
    public Optional<Instant> granted() {
        return state == State.NOT_GRANTED ? Optional.empty() : Optional.of(instant(start));
    }

    @Override
    public Optional<Instant> ended() {
        return state == State.HELD ? Optional.empty() : Optional.of(instant(end));
    }

    @Override
    public Optional<LeaseLoss.Reason> lossReason() {
        return Optional.ofNullable(reason);
    }

    @Override
    public Optional<String> explanation() {
        if (kept > 0) {
            return Optional.of("kept until " + instant(end + kept));
        }
        return detail.isEmpty() ? Optional.empty() : Optional.of(detail);
    }

    @Override
    public String toString() {
        return "Lock " + Text.quote(name) + " " + state + (state == State.LOST ? " [" + reason + "]" : "")
                + explanation().map(text -> " " + Text.quote(text)).orElse("") + ": client " + Text.quote(clientName())
                + " (host " + Text.quote(host()) + ", pid " + pid() + ", thread " + Text.quote(thread()) + "), waited "
                + Text.of(waited())
                + granted()
                        .map(time -> ", token " + tokenOrZero + ", granted " + time)
                        .orElse("")
                + ended().map(time -> ", ended " + time).orElse("");
    }

    /** What tells one lease from all others. */
    record Key(String name, long token) {}
}
