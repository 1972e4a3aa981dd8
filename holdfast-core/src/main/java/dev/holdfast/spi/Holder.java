package dev.holdfast.spi;

import dev.holdfast.LockHolder;
import dev.holdfast.LockMode;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What occupies a lock's place in a store.
 *
 * @param entry absent if it was not put there by Holdfast
 * @param remaining until it lapses; empty if it has no expiry, or lasts as long as a session
 */
public record Holder(@Nullable Entry entry, Optional<Duration> remaining) implements LockHolder {

    /**
     * The store's record of one grant.
     *
     * @param spareTokens if not zero, the client may have handed the grant on and has not yet said to whom
     */
    public record Entry(String id, Claimant claimant, Share share, long token, int spareTokens, Instant since) {

        /** Returns the id of the lease that has this token on this grant. */
        public static String leaseId(String grantId, long token) {
            return grantId + ":" + token;
        }
    }

    /** Returns the holder's share. What Holdfast did not put there has the name to itself. */
    public Share share() {
        return entry == null ? Share.EXCLUSIVE : entry.share();
    }

    @Override
    public LockMode mode() {
        return share().mode();
    }

    @Override
    public int permits() {
        return share().permits();
    }

    @Override
    public Optional<String> leaseId() {
        return Optional.ofNullable(entry).map(e -> Entry.leaseId(e.id(), e.token()));
    }

    @Override
    public Optional<String> clientName() {
        return origin().map(Claimant.Origin::clientName);
    }

    @Override
    public Optional<String> host() {
        return origin().map(Claimant.Origin::host);
    }

    @Override
    public OptionalLong pid() {
        return entry == null
                ? OptionalLong.empty()
                : OptionalLong.of(entry.claimant().origin().pid());
    }

    @Override
    public Optional<String> thread() {
        return Optional.ofNullable(entry).map(e -> e.claimant().thread());
    }

    @Override
    public Optional<Instant> since() {
        return Optional.ofNullable(entry).map(Entry::since);
    }

    @Override
    public OptionalLong token() {
        return entry == null ? OptionalLong.empty() : OptionalLong.of(entry.token());
    }

    @Override
    public String toString() {
        String left =
                remaining.map(time -> Text.of(time) + " left").orElse(entry == null ? "no expiry" : "for its session");
        if (entry == null) {
            return "something other than Holdfast (" + left + ")";
        }
        Claimant.Origin origin = entry.claimant().origin();
        return "client " + Text.quote(origin.clientName()) + " (host " + Text.quote(origin.host()) + ", pid "
                + origin.pid() + ", thread " + Text.quote(entry.claimant().thread()) + ", since " + entry.since()
                + ", token " + entry.token() + ", " + left + ")";
    }

    private Optional<Claimant.Origin> origin() {
        return Optional.ofNullable(entry).map(e -> e.claimant().origin());
    }
}
