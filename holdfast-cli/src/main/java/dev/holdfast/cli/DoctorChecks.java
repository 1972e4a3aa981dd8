package dev.holdfast.cli;

import dev.holdfast.Holdfast;
import dev.holdfast.HoldfastException;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLostException;
import dev.holdfast.internal.EngineAccess;
import dev.holdfast.spi.DiagnosableStore;
import dev.holdfast.spi.DiagnosableStore.Finding;
import dev.holdfast.spi.DiagnosableStore.Finding.Level;
import dev.holdfast.util.Futures;
import dev.holdfast.util.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.CompletionException;

/** The doctor's checks that suit any store, followed by the store's own. */
final class DoctorChecks {
    private static final int ROUND_TRIPS = 21;
    private static final Duration WAIT_LIMIT = Duration.ofSeconds(3);

    private final Holdfast holdfast;
    private final Duration leaseTime;
    private final String probe = "holdfast-doctor:" + UUID.randomUUID();
    private final List<Finding> findings = new ArrayList<>();

    private DoctorChecks(Holdfast holdfast, Duration leaseTime) {
        this.holdfast = holdfast;
        this.leaseTime = leaseTime;
    }

    static List<Finding> of(Holdfast holdfast, Duration leaseTime) {
        DoctorChecks checks = new DoctorChecks(holdfast, leaseTime);
        checks.findings.add(new Finding("connection", Level.OK, "The store answers.", ""));
        checks.tryLocking();
        checks.tryAdmin();
        checks.askStore();
        return checks.findings;
    }

    /** A renewal has two thirds of the lease to get through, and must have room for several attempts. */
    static Finding latency(List<Duration> roundTrips, Duration lease) {
        List<Duration> sorted = roundTrips.stream().sorted().toList();
        Duration worst = sorted.get(sorted.size() - 1);
        String text = String.format(
                Locale.ROOT,
                "A renewal takes %.1f ms, and the slowest of %d took %.1f ms, against a lease of %s.",
                sorted.get(sorted.size() / 2).toNanos() / 1e6,
                sorted.size(),
                worst.toNanos() / 1e6,
                Text.of(lease));
        Duration enough = worst.multipliedBy(20);
        if (enough.compareTo(lease) <= 0) {
            return new Finding("latency", Level.OK, text, "");
        }
        return new Finding(
                "latency",
                worst.multipliedBy(3).compareTo(lease) > 0 ? Level.PROBLEM : Level.WARNING,
                text,
                "Use a lease of " + (enough.toSeconds() + 1) + " s or more, or a store that is nearer or less busy.");
    }

    private void tryLocking() {
        List<Duration> roundTrips = new ArrayList<>();
        try {
            try (Lease lease = holdfast.getMutex(probe).acquire(WAIT_LIMIT)) {
                // The first one loads classes.
                lease.extend(leaseTime);
                long begin = System.nanoTime();
                do {
                    long start = System.nanoTime();
                    lease.extend(leaseTime);
                    roundTrips.add(Duration.ofNanos(System.nanoTime() - start));
                } while (roundTrips.size() < ROUND_TRIPS && System.nanoTime() - begin < WAIT_LIMIT.toNanos());
            }
            findings.add(new Finding("locking", Level.OK, "A trial lock was taken, renewed and released.", ""));
            findings.add(latency(roundTrips, leaseTime));
        } catch (HoldfastException | LeaseLostException e) {
            failed(
                    "locking",
                    Level.PROBLEM,
                    e,
                    "Make sure that the store takes this user's writes, well within the lease.");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void tryAdmin() {
        try {
            holdfast.admin().inspect(probe);
            holdfast.admin().list("*", 1);
            findings.add(new Finding("admin", Level.OK, "Locks can be listed and inspected.", ""));
        } catch (HoldfastException e) {
            failed("admin", Level.WARNING, e, "For list, inspect and top, use an account that may search the store.");
        }
    }

    private void askStore() {
        try {
            if (((EngineAccess) holdfast).connectedStore().orElseThrow() instanceof DiagnosableStore store) {
                findings.addAll(store.examine().join());
            } else {
                findings.add(new Finding(
                        "settings",
                        Level.UNKNOWN,
                        "This store does not implement DiagnosableStore.",
                        "Check its settings by hand."));
            }
        } catch (CompletionException e) {
            failed("settings", Level.UNKNOWN, Futures.unwrap(e), "Check that every server is up, and try again.");
        }
    }

    private void failed(String topic, Level level, Throwable failure, String fix) {
        findings.add(new Finding(topic, level, String.valueOf(failure.getMessage()), fix));
    }
}
