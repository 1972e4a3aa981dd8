package dev.holdfast.contract.admin;

import static dev.holdfast.contract.support.Waits.eventually;
import static dev.holdfast.contract.support.Waits.queueUp;
import static dev.holdfast.contract.support.Waits.resultOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import dev.holdfast.Admin;
import dev.holdfast.Lease;
import dev.holdfast.LeaseLoss.Reason;
import dev.holdfast.LockHolder;
import dev.holdfast.LockMode;
import dev.holdfast.LockState;
import dev.holdfast.LockWaiter;
import dev.holdfast.Mutex;
import dev.holdfast.contract.support.ContractBase;
import dev.holdfast.contract.support.Losses;
import dev.holdfast.contract.support.Needs;
import dev.holdfast.contract.support.Waits;
import dev.holdfast.spi.InspectableStore;
import dev.holdfast.spi.NoticeStore;
import dev.holdfast.spi.RevocableStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Listing, inspecting and revoking. */
@Needs(InspectableStore.class)
public abstract class AdminContract extends ContractBase {
    private static final String REASON = "stuck | since 3 a.m.\n100% 卡住";

    @Test
    void aFreeNameHasNothingToShow() {
        LockState state = b.admin().inspect(name);

        assertThat(state.mode()).isEmpty();
        assertThat(state.holders()).isEmpty();
        assertThat(state.waiters()).isEmpty();
    }

    @Test
    @Needs(RevocableStore.class)
    void aFreeNameHasNothingToEnd() {
        assertThat(b.admin().forceRelease(name, REASON)).isZero();
    }

    @Test
    void itShowsTheHolderAndTheQueueInOrder() {
        try (Lease lease = take(a)) {
            CompletableFuture<Lease> writer = queueUp(b.getMutex(name));
            CompletableFuture<Lease> reader =
                    a.getReadWriteLock(name).readSide().acquireAsync();

            eventually(() -> assertThat(b.admin().inspect(name).waiters())
                    .extracting(LockWaiter::clientName, LockWaiter::mode)
                    .containsExactly(tuple("client-b", LockMode.EXCLUSIVE), tuple("client-a", LockMode.READ)));
            LockState state = b.admin().inspect(name);
            assertThat(state.mode()).contains(LockMode.EXCLUSIVE);
            assertThat(state.holders()).singleElement().satisfies(holder -> {
                assertThat(holder.leaseId()).contains(lease.id());
                assertThat(holder.clientName()).contains("client-a");
                assertThat(holder.thread()).contains(Thread.currentThread().getName());
                assertThat(holder.token()).hasValue(lease.token());
            });
            reader.cancel(false);
            writer.cancel(false);
        }
    }

    @Test
    @Needs(NoticeStore.class)
    void itShowsThoseThatWaitInsideTheHoldersOwnClient() {
        try (Lease lease = take(a)) {
            List<CompletableFuture<Lease>> local =
                    List.of(a.getMutex(name).acquireAsync(), a.getMutex(name).acquireAsync());

            eventually(() -> assertThat(b.admin().inspect(name).waiters())
                    .extracting(LockWaiter::clientName)
                    .containsExactly("client-a", "client-a"));
            local.forEach(request -> request.cancel(false));
            eventually(() -> assertThat(b.admin().inspect(name).waiters()).isEmpty());
        }
    }

    @Test
    void itShowsEachHolderOfASemaphore() throws InterruptedException {
        try (Lease two = a.getSemaphore(name, 5).permits(2).acquire();
                Lease one = b.getSemaphore(name, 5).acquire()) {
            LockState state = b.admin().inspect(name);

            assertThat(state.mode()).contains(LockMode.PERMITS);
            assertThat(state.size()).hasValue(5);
            assertThat(state.holders())
                    .extracting(LockHolder::leaseId, LockHolder::permits)
                    .containsExactly(tuple(Optional.of(two.id()), 2), tuple(Optional.of(one.id()), 1));
        }
    }

    @Test
    void pagesTogetherListTheNamesThatMatch() {
        List<String> matching =
                IntStream.range(0, 25).mapToObj(i -> name + "/{*" + i + "}").toList();
        List<Lease> leases = new ArrayList<>(List.of(take(a)));
        matching.forEach(each -> leases.add(a.getMutex(each).tryAcquire().orElseThrow()));

        Set<String> listed = new TreeSet<>();
        for (Optional<String> cursor = Optional.of(""); cursor.isPresent(); ) {
            Admin.Page page = b.admin().list(name + "?{\\**", 10, cursor.get());
            page.locks().forEach(lock -> listed.add(lock.name()));
            cursor = page.next();
        }
        leases.forEach(Lease::close);

        assertThat(listed).containsExactlyInAnyOrderElementsOf(matching);
    }

    @Test
    @Needs(RevocableStore.class)
    void aRevokedHolderHearsWhyBeforeTheNextIsGranted() {
        Lease lease = take(a);
        Losses losses = Losses.of(lease);
        CompletableFuture<Lease> next = queueUp(b.getMutex(name));
        CompletableFuture<Boolean> overlapped = next.thenApply(granted -> lease.isValid());

        assertThat(b.admin().revoke(name, lease.id(), REASON)).isTrue();

        losses.await(Reason.REVOKED);
        assertThat(losses.told().get(0).explanation()).contains(REASON);
        assertThat(resultOf(overlapped)).isFalse();
        assertThat(b.admin().revoke(name, lease.id(), REASON)).isFalse();
        resultOf(next).close();
    }

    @Test
    @Needs(RevocableStore.class)
    void underLocalHandOffOnlyTheLeaseThatIsNamedIsHit() {
        Lease blocker = take(b);
        Mutex mutex = a.getMutex(name);
        List<CompletableFuture<Lease>> line =
                IntStream.range(0, 16).mapToObj(i -> mutex.acquireAsync()).toList();
        Waits.awaitPlace(mutex);
        CompletableFuture<String> earlier = line.get(0).thenApply(lease -> {
            var unused = lease.closeAsync();
            return lease.id();
        });
        blocker.close();
        Lease newer = resultOf(line.get(1));
        line.forEach(request -> request.cancel(false));

        assertThat(b.admin().revoke(name, resultOf(earlier), REASON)).isFalse();
        newer.checkValid();
        eventually(() -> assertThat(b.admin().inspect(name).holders())
                .extracting(LockHolder::leaseId)
                .containsExactly(Optional.of(newer.id())));
        assertThat(b.admin().revoke(name, newer.id(), REASON)).isTrue();
        Losses.of(newer).await(Reason.REVOKED);
    }

    @Test
    @Needs(RevocableStore.class)
    void revokingOneReaderLeavesTheOthersAndAForcedReleaseEndsAll() throws InterruptedException {
        List<Lease> readers = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            readers.add(a.getReadWriteLock(name).readSide().acquire());
        }

        assertThat(b.admin().revoke(name, readers.get(1).id(), REASON)).isTrue();
        Losses.of(readers.get(1)).await(Reason.REVOKED);
        assertThat(readers).extracting(Lease::isValid).containsExactly(true, false, true);

        assertThat(b.admin().forceRelease(name, REASON)).isEqualTo(2);
        readers.forEach(reader -> Losses.of(reader).await(Reason.REVOKED));
        assertFreeFor(b);
    }

    @Test
    @Needs(RevocableStore.class)
    void badInputIsRefusedAndEndsNothing() {
        try (Lease lease = take(a)) {
            Admin admin = b.admin();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> admin.revoke(name, "*", REASON))
                    .withMessageContaining("not a lease id");
            assertThatIllegalArgumentException().isThrownBy(() -> admin.revoke(name, lease.id(), " "));
            assertThatIllegalArgumentException().isThrownBy(() -> admin.list("*", 0));
            assertThat(admin.revoke(name + "-other", lease.id(), REASON)).isFalse();
            assertThat(admin.revoke(name, lease.id() + "0", REASON)).isFalse();
            lease.checkValid();
        }
    }
}
