package dev.holdfast.redis.behaviour;

import static dev.holdfast.contract.support.Clients.busyNames;
import static dev.holdfast.contract.support.Waits.PROMPTLY;
import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static dev.holdfast.contract.support.Waits.resultWithin;
import static dev.holdfast.contract.support.Waits.within;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.DistributedLock;
import dev.holdfast.Holdfast;
import dev.holdfast.Lease;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.Caller;
import dev.holdfast.redis.process.LockProcess;
import dev.holdfast.testkit.process.ChildJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No lock stays held without someone who knows that they hold it. */
@SuppressWarnings("LockNotBeforeTry")
class OrphanTest extends Scenario {
    private static final Duration LEASE = ofSeconds(2);

    @Test
    void theLockOfAKilledProcessPassesOnWithinOneLease() throws InterruptedException {
        try (ChildJvm a = startProcess(LEASE)) {
            long deadToken = LockProcess.awaitToken(a);
            CompletableFuture<Lease> b = queueUp(direct.getMutex(NAME));
            awaitMidPeriod(LEASE);
            assertThat(b).isNotDone();

            a.kill();
            try (Lease lease = resultWithin(LEASE, b)) {
                assertThat(lease.token()).isGreaterThan(deadToken);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"interrupted", "cancelled"})
    void ofAcquisitionsStoppedAtRandomMomentsOnlyThoseThatReturnedStayHeld(String how) {
        int attempts = 300;
        Holdfast a = proxied();
        Random random = new Random(3);
        // Widens the time in which Redis has granted and the client does not know yet.
        proxy.addLatency(ofMillis(2));

        List<Lease> returned = new ArrayList<>();
        for (int i = 0; i < attempts; i++) {
            Mutex mutex = a.getMutex("job:" + i);
            long delay = random.nextInt(1 << (16 + random.nextInt(10)));
            (how.equals("interrupted") ? interruptAfter(delay, mutex) : cancelAfter(delay, mutex))
                    .ifPresent(returned::add);
        }

        List<String> keys = returned.stream()
                .map(lease -> RedisFixture.lockKey(lease.name()))
                .sorted()
                .toList();
        within(PROMPTLY, () -> {
            assertThat(busyNames(a)).isEqualTo(keys.size());
            assertThat(store.lockResidue()).isEqualTo(keys);
        });
        assertThat(returned).as("both outcomes occur").hasSizeBetween(1, attempts - 1);
        returned.forEach(Lease::close);
    }

    @Test
    void theLockOfAThreadThatEndedIsLoggedAndPassesOnWithinTwoLeases() {
        DistributedLock lock = proxied(LEASE).getLock(NAME);
        assertThat(Caller.call(lock::tryLock).result()).isTrue();

        resultWithin(LEASE.multipliedBy(2), direct.getMutex(NAME).acquireAsync())
                .close();
        eventually(() -> assertThat(clients.logged("OWNER_THREAD_DIED"))
                .singleElement()
                .asString()
                .contains(NAME));
    }

    @Test
    void unlockWithTheInterruptFlagSetReleasesAndKeepsTheFlag() {
        DistributedLock lock = proxied().getLock(NAME);
        proxy.addLatency(ofMillis(20));
        Caller<Boolean> owner = Caller.call(() -> {
            lock.lock();
            Thread.currentThread().interrupt();
            lock.unlock();
            return Thread.interrupted();
        });

        assertThat(owner.result()).as("interrupt flag").isTrue();
        assertThat(isHeldInRedis()).isFalse();
    }

    @Test
    void lockThatIsInterruptedTwiceAcquiresAndKeepsTheFlag() {
        Lease held = take(direct);
        DistributedLock lock = proxied().getLock(NAME);
        Caller<Boolean> waiter = Caller.call(() -> {
            lock.lock();
            assertHeld(lock.currentLease());
            lock.unlock();
            return Thread.interrupted();
        });

        waiter.parked().interrupt();
        waiter.parked().interrupt();
        waiter.parked();
        held.close();
        assertThat(waiter.result()).as("interrupt flag").isTrue();
    }

    private static Optional<Lease> interruptAfter(long nanos, Mutex mutex) {
        Caller<Optional<Lease>> caller = Caller.call(() -> {
            try {
                return Optional.of(mutex.acquire());
            } catch (InterruptedException e) {
                return Optional.empty();
            }
        });
        LockSupport.parkNanos(nanos);
        caller.interrupt();
        return caller.result();
    }

    private static Optional<Lease> cancelAfter(long nanos, Mutex mutex) {
        CompletableFuture<Lease> request = mutex.acquireAsync();
        LockSupport.parkNanos(nanos);
        return request.cancel(false) ? Optional.empty() : Optional.of(resultOf(request));
    }
}
